package io.leaderelection.schedule.spring;

import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;

/**
 * Explains an {@link UnschedulableMethodException}.
 */
@Order(Ordered.HIGHEST_PRECEDENCE)
final class UnschedulableMethodFailureAnalyzer extends AbstractFailureAnalyzer<UnschedulableMethodException> {

	@Override
	protected FailureAnalysis analyze(Throwable failure, UnschedulableMethodException cause) {
		return new FailureAnalysis(cause.problem(), cause.remedy(), cause);
	}

}
