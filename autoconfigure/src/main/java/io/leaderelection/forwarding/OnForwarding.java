package io.leaderelection.forwarding;

import io.leaderelection.election.config.LeaderElectionProperties;

import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.core.type.AnnotatedTypeMetadata;

/**
 * Whether forwarding is on, by the same rules as its property is bound.
 */
final class OnForwarding implements Condition {

	@Override
	public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
		return Binder.get(context.getEnvironment())
			.bind(LeaderElectionProperties.PREFIX + ".forwarding.enabled", Boolean.class)
			.orElse(false);
	}

}
