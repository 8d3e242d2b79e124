package io.leaderelection.guard;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.lang.reflect.TypeVariable;
import java.util.List;

import io.leaderelection.NotLeaderException;
import io.leaderelection.election.scope.TermWork;
import io.leaderelection.guard.async.FutureTracker;
import io.leaderelection.guard.async.GuardedCall;
import io.leaderelection.guard.async.UnknownEnds;
import io.leaderelection.guard.key.CallKey;
import io.leaderelection.guard.origin.Origin;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

import org.springframework.aop.support.AopUtils;
import org.springframework.core.KotlinDetector;
import org.springframework.core.MethodParameter;
import org.springframework.core.ReactiveAdapter;
import org.springframework.util.ClassUtils;

/**
 * What the guard works out once for a method, so that a call need not.
 *
 * @param code the method that runs
 * @param name for the log
 * @param shortName for meters and traces
 * @param resultType what callers rely on, or {@code Object} if that could be anything
 * @param mayGoOn whether its result could stand for work that is still to be done
 * @param adapter present if it is declared to return a publisher that can be replaced
 * @param suspends whether it is a suspending function, which the proxy turns into a Mono
 * @param needsResult whether Kotlin promises its callers that it never returns null
 * @param broadcast whether every replica gets the call
 * @param stored whether Spring Modulith would mark its skipped event as handled
 * @param retried whether it has retry advice
 * @param key absent for the leader's own work
 */
record GuardedMethod(Method code, String name, String shortName, Class<?> returnType, Class<?> resultType,
		boolean mayGoOn, @Nullable ReactiveAdapter adapter, CallerKind callers, boolean suspends, boolean needsResult,
		boolean broadcast, boolean stored, boolean retried, @Nullable CallKey key, UnknownEnds unknownEnds) {

	static GuardedMethod of(Method method, Class<?> targetClass) {
		// A generated class has another name in every process.
		boolean generated = Proxy.isProxyClass(targetClass) || ClassUtils.isLambdaClass(targetClass);
		Class<?> owner = generated ? method.getDeclaringClass() : ClassUtils.getUserClass(targetClass);
		String name = owner.getName() + "." + method.getName() + "()";
		boolean suspends = KotlinDetector.isSuspendingFunction(method);
		Class<?> type = suspends ? Mono.class : method.getReturnType();
		ReactiveAdapter adapter = ResultTracker.reactiveAdapter(type);
		Method specific = AopUtils.getMostSpecificMethod(method, owner);
		return new GuardedMethod(specific, name, ClassUtils.getShortName(owner) + "." + method.getName(), type,
				(method.getGenericReturnType() instanceof TypeVariable) ? Object.class : type,
				!Modifier.isFinal(type.getModifiers()) || FutureTracker.isFuture(type),
				(adapter != null && type.isAssignableFrom(adapter.getReactiveType())) ? adapter : null,
				CallerKind.of(specific, owner), suspends, needsResult(specific),
				Coverage.isBroadcast(specific, ClassUtils.getUserClass(targetClass)), isStored(specific),
				RetryAdvisor.isRetried(specific, owner), keyOf(method, targetClass), new UnknownEnds());
	}

	// Spring itself takes null for an answer, from a schedule or a listener.
	private static boolean needsResult(Method method) {
		if (!KotlinDetector.isKotlinReflectPresent() || !KotlinDetector.isKotlinType(method.getDeclaringClass())
				|| CallerKind.isCalledBySpring(method)) {
			return false;
		}
		MethodParameter result = new MethodParameter(method, -1);
		return !result.isOptional() && !List.of("void", "kotlin.Unit").contains(result.getParameterType().getName());
	}

	private static boolean isStored(Method method) {
		return Coverage.hasAnnotation(method, EventCheck.TRANSACTIONAL)
				&& ClassUtils.isPresent("org.springframework.modulith.events.core.EventPublicationRegistry", null);
	}

	/** Whether no other replica would make up for a skip of this thread's call. */
	boolean mustNotSkip() {
		return !this.broadcast && (this.stored || Origin.ofThisThread() == Origin.THIS_REPLICA);
	}

	// As the advisor sees it. A generated class's annotation can be on any interface.
	private static @Nullable CallKey keyOf(Method method, Class<?> targetClass) {
		Class<?> type = ClassUtils.getUserClass(targetClass);
		return CallKey.declaredBy(AopUtils.getMostSpecificMethod(method, type), type);
	}

	GuardedCall newCall(@Nullable String key, TermWork work, boolean request) {
		return new GuardedCall(this.name, key, work, request, this.unknownEnds);
	}

	/**
	 * For a skipped call.
	 * @param earlier what an earlier attempt at it failed with, if any did
	 * @param started whether the method has run all the same
	 */
	NotLeaderException refusal(@Nullable String key, @Nullable Throwable earlier, boolean started) {
		return new NotLeaderException(
				this.name + ((earlier != null) ? " was not tried again" : " did not run")
						+ ", because this replica does not lead" + ((key != null) ? " its key" : ""),
				earlier, key, started || earlier != null);
	}

}
