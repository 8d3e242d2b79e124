package io.leaderelection.autoconfigure;

import io.leaderelection.Shards;
import io.leaderelection.transport.UnusableConnectionException;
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
class LeaderElectionFailureAnalyzer implements FailureAnalyzer {

	@Override
	public @Nullable FailureAnalysis analyze(Throwable failure) {
		Throwable cause = NestedExceptionUtils.getMostSpecificCause(failure);
		if (cause instanceof UnusableConnectionException unusable) {
			return new FailureAnalysis(unusable.getMessage(), unusable.remedy(), cause);
		}
		if (cause instanceof InvalidElectionPropertyException invalid) {
			return new FailureAnalysis(invalid.getMessage(), invalid.remedy(), cause);
		}
		// As from a call of getBean, which no check can foresee.
		if (cause instanceof NoSuchBeanDefinitionException missing && missing.getBeanType() == Shards.class
				&& missing.getNumberOfBeansFound() == 0) {
			InvalidElectionPropertyException off = ShardRules.needed("a bean needs Shards");
			return new FailureAnalysis(off.getMessage(), off.remedy(), cause);
		}
		return null;
	}

}
