package io.leaderelection.guard;

import java.lang.reflect.Method;

import io.leaderelection.LeaderOnly;

/**
 * {@link LeaderOnly} is somewhere it could not take effect.
 */
public final class UnguardedMethodException extends RuntimeException {

	private static final long serialVersionUID = 1L;

	private final String problem;

	private final String remedy;

	UnguardedMethodException(String bean, Method method, Obstacle obstacle) {
		this.problem = "@LeaderOnly cannot guard " + method.getDeclaringClass().getName() + "." + method.getName()
				+ "() of the bean '" + bean + "': " + obstacle.reason() + ".";
		this.remedy = obstacle.remedy();
	}

	// Tests, and beans made after startup, get no failure analysis.
	@Override
	public String getMessage() {
		return this.problem + " " + this.remedy;
	}

	String problem() {
		return this.problem;
	}

	String remedy() {
		return this.remedy;
	}

}
