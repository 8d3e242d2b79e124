package io.leaderelection.autoconfigure;

import java.util.stream.Collectors;
import java.util.stream.Stream;

import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import org.springframework.boot.context.properties.bind.UnboundConfigurationPropertiesException;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.boot.diagnostics.FailureAnalyzer;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;

import io.leaderelection.runtime.LogText;
import io.leaderelection.work.UnguardedMethodException;

/**
 * Explains the starter's startup failures.
 */
@Order(Ordered.HIGHEST_PRECEDENCE)
class LeaderElectionFailureAnalyzer implements FailureAnalyzer {

	@Override
	public @Nullable FailureAnalysis analyze(Throwable failure) {
		Throwable cause = NestedExceptionUtils.getMostSpecificCause(failure);
		if (cause instanceof InvalidElectionPropertyException invalid) {
			return new FailureAnalysis(invalid.getMessage(), invalid.remedy(), cause);
		}
		if (cause instanceof UnguardedMethodException) {
			return new FailureAnalysis(cause.getMessage(),
					"Put @LeaderOnly on a method that can be overridden and returns void or an object, or check Leadership.isLeader() in its body.",
					cause);
		}
		return (cause instanceof UnboundConfigurationPropertiesException unbound) ? unknownKeys(unbound) : null;
	}

	private @Nullable FailureAnalysis unknownKeys(UnboundConfigurationPropertiesException cause) {
		ConfigurationPropertyName prefix = ConfigurationPropertyName.of(LeaderElectionProperties.PREFIX);
		String unknown = cause.getUnboundProperties()
			.stream()
			.filter((property) -> prefix.isAncestorOf(property.getName()))
			.map((property) -> property.getName() + " is '" + LogText.of(property.getValue().toString()) + "' ("
					+ property.getOrigin() + "), but there is no such property.")
			.collect(Collectors.joining("\n"));
		if (unknown.isEmpty()) {
			return null;
		}
		return new FailureAnalysis(unknown, "Remove it, or use one of: "
				+ keys(LeaderElectionProperties.class).collect(Collectors.joining(", ")) + ".", cause);
	}

	private static Stream<String> keys(Class<?> type) {
		return Stream.of(type.getRecordComponents()).flatMap((component) -> {
			String key = DataObjectPropertyName.toDashedForm(component.getName());
			return component.getType().isRecord() ? keys(component.getType()).map((nested) -> key + "." + nested)
					: Stream.of(key);
		});
	}

}
