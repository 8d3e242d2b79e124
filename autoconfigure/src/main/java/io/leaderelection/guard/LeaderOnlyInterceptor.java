package io.leaderelection.guard;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.core.MethodClassKey;

import io.leaderelection.election.Urgency;
import io.leaderelection.runtime.Election;
import io.leaderelection.work.Job;
import io.leaderelection.work.TermWork;
import io.leaderelection.work.WorkMonitor;
import io.leaderelection.work.WorkMonitor.Incident;
import io.leaderelection.work.WorkMonitor.Kind;
import io.leaderelection.work.WorkMonitor.Run;

/**
 * Runs a call as leader work, or skips it.
 */
final class LeaderOnlyInterceptor implements MethodInterceptor {

	private final Supplier<Election> election;

	private final Supplier<WorkMonitor> monitor;

	private final Map<MethodClassKey, GuardedMethod> methods = new ConcurrentHashMap<>();

	LeaderOnlyInterceptor(Supplier<Election> election, Supplier<WorkMonitor> monitor) {
		this.election = election;
		this.monitor = monitor;
	}

	@Override
	public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
		GuardedMethod method = describe(invocation);
		if (method.adapter() != null) {
			return ReactiveGuard.guard((ProxyMethodInvocation) invocation, method.adapter(), method.name(),
					this.election.get());
		}
		TermWork work = this.election.get().work();
		try (Job call = (work != null) ? work.admit(method.name(), Urgency.LOSS) : null) {
			if (work == null || call == null) {
				this.monitor.get().count(Incident.SKIP, Kind.CALL, method.shortName());
				return skipped(method.returnType());
			}
			Object result = observe(invocation, method);
			if (result instanceof CompletableFuture<?> future && !future.isDone()) {
				track(future, method.name(), work);
			}
			return result;
		}
	}

	private GuardedMethod describe(MethodInvocation invocation) {
		Object target = invocation.getThis();
		Class<?> type = (target != null) ? target.getClass() : invocation.getMethod().getDeclaringClass();
		return this.methods.computeIfAbsent(new MethodClassKey(invocation.getMethod(), type),
				(key) -> GuardedMethod.of(invocation.getMethod(), type));
	}

	private @Nullable Object observe(MethodInvocation invocation, GuardedMethod method) throws Throwable {
		try (Run run = this.monitor.get().start(Kind.CALL, method.shortName())) {
			try {
				return invocation.proceed();
			}
			catch (Throwable ex) {
				run.failed(ex);
				throw ex;
			}
		}
	}

	@SuppressWarnings("FutureReturnValueIgnored")
	private static void track(CompletableFuture<?> future, String name, TermWork work) {
		Job job = work.adopt(name, () -> future.cancel(true));
		if (job != null) {
			future.whenComplete((value, failure) -> job.close());
		}
		else {
			future.cancel(true);
		}
	}

	private static @Nullable Object skipped(Class<?> returnType) {
		if (returnType == Optional.class) {
			return Optional.empty();
		}
		boolean future = returnType != Object.class && returnType.isAssignableFrom(CompletableFuture.class);
		return future ? CompletableFuture.completedFuture(null) : null;
	}

}
