package io.leaderelection.guard;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.stream.Stream;

import io.leaderelection.LeaderScheduled;
import io.leaderelection.NotLeaderException;
import io.leaderelection.election.scan.AnnotatedMethods;
import io.leaderelection.election.scope.TermWork;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

import org.springframework.aop.support.AopUtils;
import org.springframework.aop.support.StaticMethodMatcherPointcutAdvisor;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.type.AnnotatedTypeMetadata;
import org.springframework.util.ClassUtils;

/**
 * Keeps retry advice from starting a guarded or scheduled method in a term that has
 * ended. Such advice repeats the method even when it failed by our interrupt, so this
 * comes last, just before the method's own code.
 */
public final class RetryAdvisor extends StaticMethodMatcherPointcutAdvisor {

	private static final long serialVersionUID = 1L;

	private static final String SPRING = "org.springframework.resilience.annotation.Retryable";

	private static final String SPRING_RETRY = "org.springframework.retry.annotation.Retryable";

	public RetryAdvisor() {
		setAdvice((MethodInterceptor) RetryAdvisor::attempt);
		setOrder(Ordered.LOWEST_PRECEDENCE);
		setClassFilter((type) -> AnnotatedMethods.mayBeOn(type) && !Modifier.isFinal(type.getModifiers()));
	}

	@Override
	public boolean matches(Method method, Class<?> type) {
		Method specific = AopUtils.getMostSpecificMethod(method, type);
		return isRetried(specific, type) && (Coverage.covers(specific, type)
				|| Coverage.hasAnnotation(specific, LeaderScheduled.class.getName()));
	}

	static boolean isRetried(Method method, Class<?> type) {
		return Stream.of(method, type)
			.map((element) -> MergedAnnotations.from(element, MergedAnnotations.SearchStrategy.TYPE_HIERARCHY))
			.anyMatch((found) -> found.isPresent(SPRING) || found.isPresent(SPRING_RETRY));
	}

	// The new interrupt makes the advice give up in its next back-off.
	private static @Nullable Object attempt(MethodInvocation invocation) throws Throwable {
		if (TermWork.interruptThisThreadIfLost()) {
			throw new NotLeaderException(ClassUtils.getQualifiedMethodName(invocation.getMethod())
					+ "() was not tried again, because this replica no longer leads", null, null, true);
		}
		return invocation.proceed();
	}

	/**
	 * Whether a method can be retried at all. Spring asks an advisor about every bean.
	 */
	public static final class OnRetryLibrary implements Condition {

		@Override
		public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
			return ClassUtils.isPresent(SPRING, context.getClassLoader())
					|| ClassUtils.isPresent(SPRING_RETRY, context.getClassLoader());
		}

	}

}
