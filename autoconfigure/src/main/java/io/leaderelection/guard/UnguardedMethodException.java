package io.leaderelection.guard;

import java.lang.reflect.Method;

import io.leaderelection.LeaderOnly;

/**
 * {@link LeaderOnly} is somewhere it could not take effect.
 */
public final class UnguardedMethodException extends RuntimeException {

	private static final long serialVersionUID = 1L;

	UnguardedMethodException(String bean, Method method, String obstacle) {
		super("@LeaderOnly cannot guard " + method.getDeclaringClass().getName() + "." + method.getName()
				+ "() of the bean '" + bean + "': " + obstacle + ".");
	}

}
