package io.leaderelection.schedule.spring;

import java.lang.reflect.Method;

import io.leaderelection.LeaderScheduled;
import io.leaderelection.runtime.LogText;

/**
 * {@link LeaderScheduled} is somewhere, or says something, that cannot work.
 */
public final class UnschedulableMethodException extends RuntimeException {

	private static final long serialVersionUID = 1L;

	private final String problem;

	private final String remedy;

	UnschedulableMethodException(String bean, Method method, String reason, String remedy) {
		this.problem = "@LeaderScheduled cannot run " + describe(bean, method) + ": " + LogText.of(reason) + ".";
		this.remedy = remedy;
	}

	static String describe(String bean, Method method) {
		return method.getDeclaringClass().getName() + "." + method.getName() + "() of the bean '" + bean + "'";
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
