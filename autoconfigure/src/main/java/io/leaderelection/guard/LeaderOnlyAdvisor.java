package io.leaderelection.guard;

import java.lang.reflect.Method;
import java.util.function.Supplier;

import org.springframework.aop.support.AopUtils;
import org.springframework.aop.support.StaticMethodMatcherPointcutAdvisor;
import org.springframework.core.Ordered;

import io.leaderelection.runtime.Election;
import io.leaderelection.work.WorkMonitor;

/**
 * Applies {@link LeaderOnlyInterceptor}. It wraps transactions, so that a skipped call
 * opens none and a drain waits for the commit. {@code @Async} puts itself outside, so the
 * check is made on the thread that does the work.
 */
public final class LeaderOnlyAdvisor extends StaticMethodMatcherPointcutAdvisor {

	private static final long serialVersionUID = 1L;

	private final transient HandlerGate handlers;

	public LeaderOnlyAdvisor(Supplier<Election> election, Supplier<WorkMonitor> monitor) {
		Gate gate = new Gate(election, monitor);
		this.handlers = new HandlerGate(gate);
		setAdvice(new LeaderOnlyInterceptor(gate));
		setOrder(Ordered.HIGHEST_PRECEDENCE + 100);
		setClassFilter(LeaderOnlyPlacement::mayBeAnnotated);
	}

	public HandlerGate handlers() {
		return this.handlers;
	}

	@Override
	public boolean matches(Method method, Class<?> targetClass) {
		return covers(method, targetClass);
	}

	static boolean covers(Method method, Class<?> targetClass) {
		return LeaderOnlyPlacement.covers(AopUtils.getMostSpecificMethod(method, targetClass), targetClass);
	}

}
