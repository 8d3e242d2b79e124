package io.leaderelection.guard;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;

import io.leaderelection.election.rules.Urgency;
import io.leaderelection.election.scope.TermWork;
import io.leaderelection.election.scope.WorkMonitor.Run;
import io.leaderelection.election.scope.WorkPermit;
import io.leaderelection.guard.async.CoroutineTracker;
import io.leaderelection.guard.async.GuardedCall;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

import org.springframework.aop.ProxyMethodInvocation;

/**
 * Runs a call as leader work, or skips it.
 */
final class LeaderOnlyInterceptor implements MethodInterceptor {

	/**
	 * Retry advice around the guard clones the invocation, and clones share attributes.
	 */
	private static final String FAILURE = LeaderOnlyInterceptor.class.getName() + ".failure";

	private final CallAdmission admission;

	private final ResultTracker results;

	LeaderOnlyInterceptor(CallAdmission admission) {
		this.admission = admission;
		this.results = new ResultTracker(admission);
	}

	@Override
	public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
		Object target = invocation.getThis();
		if (target != null && DefaultMethods.isTheJdks(invocation.getMethod())
				&& DefaultMethods.include(invocation.getMethod(), target.getClass())) {
			return DefaultMethods.invoke((ProxyMethodInvocation) invocation);
		}
		GuardedMethod method = this.admission.describe(invocation.getMethod(),
				(target != null) ? target.getClass() : invocation.getMethod().getDeclaringClass());
		boolean request = method.callers().isRequest();
		if (method.adapter() != null) {
			return GuardedPublisher.ofCall(this.admission, method, request, method.adapter(),
					() -> this.admission.keyOf(method, invocation),
					(call) -> this.results.followItems(proceedAgain(invocation, method, call), method, call));
		}
		String key = this.admission.keyOf(method, invocation);
		TermWork work = this.admission.work(key);
		try (WorkPermit permit = (work != null) ? work.admit(method.name(), Urgency.LOSS) : null) {
			if (work == null || permit == null) {
				return skip(invocation, method, key, request);
			}
			permit.setKey(key);
			return run(invocation, method, method.newCall(key, work, request));
		}
	}

	private static @Nullable Object proceedAgain(MethodInvocation invocation, GuardedMethod method, GuardedCall call)
			throws Throwable {
		Object[] arguments = invocation.getArguments();
		return ((ProxyMethodInvocation) invocation)
			.invocableClone(method.suspends() ? CoroutineTracker.trackArguments(arguments, call) : arguments.clone())
			.proceed();
	}

	private @Nullable Object run(MethodInvocation invocation, GuardedMethod method, GuardedCall call) throws Throwable {
		Run run = this.admission.start(method);
		// Retry advice may answer for work that was cut short with a fallback.
		boolean mustFinishInTerm = call.isRequest() || method.retried();
		try {
			Object result = this.results.follow(invocation.proceed(), method, call);
			if (mustFinishInTerm && call.isCutShort()) {
				throw call.cutShort(null);
			}
			return result;
		}
		catch (Throwable ex) {
			Throwable failure = (mustFinishInTerm && call.isCutShort()) ? call.cutShort(ex) : call.failure(ex);
			((ProxyMethodInvocation) invocation).setUserAttribute(FAILURE, failure);
			run.failed(failure);
			throw failure;
		}
		finally {
			call.closeAtEnd(run);
		}
	}

	private @Nullable Object skip(MethodInvocation invocation, GuardedMethod method, @Nullable String key,
			boolean request) {
		this.admission.countSkip(method);
		Throwable earlier = (Throwable) ((ProxyMethodInvocation) invocation).getUserAttribute(FAILURE);
		if (request || earlier != null || method.mustNotSkip()) {
			throw this.admission.refuse(method, key, earlier, false);
		}
		Class<?> returnType = method.returnType();
		if (returnType == Optional.class) {
			return Optional.empty();
		}
		boolean future = returnType != Object.class && returnType.isAssignableFrom(CompletableFuture.class);
		if (!future && method.needsResult()) {
			throw this.admission.refuse(method, key, null, false);
		}
		return future ? CompletableFuture.completedFuture(null) : null;
	}

}
