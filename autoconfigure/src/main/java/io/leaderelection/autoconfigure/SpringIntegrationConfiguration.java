package io.leaderelection.autoconfigure;

import java.util.List;

import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.integration.leader.Candidate;

import io.leaderelection.events.IsolatingEventPublisher;
import io.leaderelection.interop.IntegrationBridge;
import io.leaderelection.runtime.Election;
import io.leaderelection.runtime.ElectionLeadership;

/**
 * Wires Spring Integration's events and candidates, when it is present.
 */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(Candidate.class)
class SpringIntegrationConfiguration {

	@Bean
	IntegrationBridge leaderElectionIntegrationBridge(Election election, ElectionPlan plan,
			ApplicationContext context) {
		return new IntegrationBridge(new ElectionLeadership(election), new IsolatingEventPublisher(context),
				plan.role(), List.copyOf(context.getBeansOfType(Candidate.class).values()));
	}

	@Bean
	LeaderTaskSource leaderElectionCandidateTasks(IntegrationBridge bridge) {
		return bridge::tasks;
	}

}
