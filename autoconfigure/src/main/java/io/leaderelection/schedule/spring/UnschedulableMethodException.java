package io.leaderelection.schedule.spring;

import java.lang.reflect.Method;

import io.leaderelection.LeaderScheduled;
import io.leaderelection.beans.BeanTypes;
import io.leaderelection.runtime.LogText;
import io.leaderelection.runtime.MisconfigurationException;

/**
 * {@link LeaderScheduled} is somewhere, or says something, that cannot work.
 */
public final class UnschedulableMethodException extends MisconfigurationException {

	private static final long serialVersionUID = 1L;

	UnschedulableMethodException(String bean, Method method, String reason, String remedy) {
		super("@LeaderScheduled cannot run " + BeanTypes.describe(bean, method) + ": " + LogText.of(reason) + ".",
				remedy);
	}

}
