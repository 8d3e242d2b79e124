package io.leaderelection.jobs;

import java.lang.reflect.Method;

import io.leaderelection.LeaderScheduled;
import io.leaderelection.election.scan.AnnotatedMethods;
import io.leaderelection.election.support.LogText;
import io.leaderelection.election.support.MisconfigurationException;

/**
 * {@link LeaderScheduled} is somewhere, or says something, that cannot work.
 */
public final class UnschedulableMethodException extends MisconfigurationException {

	private static final long serialVersionUID = 1L;

	UnschedulableMethodException(String bean, Method method, String reason, String remedy) {
		super("@LeaderScheduled cannot run " + AnnotatedMethods.describe(bean, method) + ": " + LogText.of(reason)
				+ ".", remedy);
	}

}
