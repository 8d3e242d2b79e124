package io.leaderelection.guard.check;

import java.lang.reflect.Method;

import io.leaderelection.election.scan.AnnotatedMethods;
import io.leaderelection.election.support.MisconfigurationException;

/**
 * Why a method cannot be guarded, and what its author can do about that.
 */
record Obstacle(String reason, String remedy) {

	MisconfigurationException refuse(String bean, Method method) {
		return new MisconfigurationException(
				"@LeaderOnly cannot guard " + AnnotatedMethods.describe(bean, method) + ": " + this.reason + ".",
				this.remedy);
	}

}
