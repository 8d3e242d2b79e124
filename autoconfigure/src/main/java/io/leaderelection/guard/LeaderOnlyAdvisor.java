package io.leaderelection.guard;

import java.lang.reflect.Method;

import io.leaderelection.election.scan.AnnotatedMethods;
import org.aopalliance.aop.Advice;

import org.springframework.aop.support.AopUtils;
import org.springframework.aop.support.StaticMethodMatcherPointcutAdvisor;
import org.springframework.core.Ordered;
import org.springframework.util.function.SingletonSupplier;

/**
 * Applies {@link LeaderOnlyInterceptor}. It wraps transactions, so that a skipped call
 * opens none and a drain waits for the commit. {@code @Async} puts itself outside, so the
 * check is made on the thread that does the work.
 */
public final class LeaderOnlyAdvisor extends StaticMethodMatcherPointcutAdvisor {

	private static final long serialVersionUID = 1L;

	private final transient CallAdmission admission;

	/** Not made in an application that guards no method. */
	private final transient SingletonSupplier<Advice> interceptor;

	public LeaderOnlyAdvisor(CallAdmission admission) {
		this.admission = admission;
		this.interceptor = SingletonSupplier.of(() -> new LeaderOnlyInterceptor(admission));
		setOrder(Ordered.HIGHEST_PRECEDENCE + 100);
		setClassFilter(AnnotatedMethods::mayBeOn);
	}

	public CallAdmission admission() {
		return this.admission;
	}

	@Override
	public Advice getAdvice() {
		return this.interceptor.obtain();
	}

	@Override
	public boolean matches(Method method, Class<?> targetClass) {
		return Coverage.covers(AopUtils.getMostSpecificMethod(method, targetClass), targetClass)
				|| (DefaultMethods.isTheJdks(method) && DefaultMethods.include(method, targetClass));
	}

}
