package io.leaderelection.election.config;

import io.leaderelection.Shards;
import io.leaderelection.election.support.MisconfigurationException;
import org.jspecify.annotations.Nullable;

import org.springframework.beans.factory.NoSuchBeanDefinitionException;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.boot.diagnostics.FailureAnalyzer;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;

/**
 * Explains the starter's startup failures.
 */
@Order(Ordered.HIGHEST_PRECEDENCE)
public class LeaderElectionFailureAnalyzer implements FailureAnalyzer {

	@Override
	public @Nullable FailureAnalysis analyze(Throwable failure) {
		Throwable cause = NestedExceptionUtils.getMostSpecificCause(failure);
		// As from a call of getBean, which no check can foresee.
		if (cause instanceof NoSuchBeanDefinitionException missing && missing.getBeanType() == Shards.class
				&& missing.getNumberOfBeansFound() == 0) {
			cause = InvalidElectionPropertyException.shardsNeeded("a bean needs Shards");
		}
		return (cause instanceof MisconfigurationException known)
				? new FailureAnalysis(known.problem(), known.remedy(), cause) : null;
	}

}
