package io.leaderelection.guard;

import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;

/**
 * Explains an {@link UnguardedMethodException}.
 */
@Order(Ordered.HIGHEST_PRECEDENCE)
public final class UnguardedMethodFailureAnalyzer extends AbstractFailureAnalyzer<UnguardedMethodException> {

	@Override
	protected FailureAnalysis analyze(Throwable failure, UnguardedMethodException cause) {
		return new FailureAnalysis(cause.problem(), cause.remedy(), cause);
	}

}
