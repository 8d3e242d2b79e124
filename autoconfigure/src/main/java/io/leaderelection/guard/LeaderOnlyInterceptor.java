package io.leaderelection.guard;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.core.ReactiveAdapter;

import io.leaderelection.election.Urgency;
import io.leaderelection.runtime.Election;
import io.leaderelection.work.Job;
import io.leaderelection.work.TermWork;

/**
 * Runs a call as leader work, or skips it.
 */
final class LeaderOnlyInterceptor implements MethodInterceptor {

	private final Supplier<Election> election;

	LeaderOnlyInterceptor(Supplier<Election> election) {
		this.election = election;
	}

	@Override
	public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
		Class<?> returnType = invocation.getMethod().getReturnType();
		String name = invocation.getMethod().getDeclaringClass().getName() + "." + invocation.getMethod().getName()
				+ "()";
		ReactiveAdapter adapter = LeaderOnlyPlacement.reactiveAdapter(returnType);
		if (adapter != null) {
			return ReactiveGuard.guard((ProxyMethodInvocation) invocation, adapter, name, this.election.get());
		}
		TermWork work = this.election.get().work();
		try (Job call = (work != null) ? work.admit(name, Urgency.LOSS) : null) {
			if (work == null || call == null) {
				return skipped(returnType);
			}
			Object result = invocation.proceed();
			if (result instanceof CompletableFuture<?> future && !future.isDone()) {
				track(future, name, work);
			}
			return result;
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
