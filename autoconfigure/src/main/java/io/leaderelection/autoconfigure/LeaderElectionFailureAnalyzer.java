package io.leaderelection.autoconfigure;

import org.jspecify.annotations.Nullable;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.boot.diagnostics.FailureAnalyzer;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;

import io.leaderelection.transport.UnusableConnectionException;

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
		return null;
	}

}
