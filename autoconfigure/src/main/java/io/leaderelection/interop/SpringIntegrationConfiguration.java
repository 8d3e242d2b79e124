package io.leaderelection.interop;

import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

import io.leaderelection.election.config.ElectionPlan;
import io.leaderelection.election.context.ContextListeners;
import io.leaderelection.election.context.DistinctBeans;
import io.leaderelection.election.context.Feature;
import io.leaderelection.election.driver.Election;

import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.integration.endpoint.AbstractEndpoint;
import org.springframework.integration.leader.Candidate;

/**
 * Wires Spring Integration's events and candidates, when it is present.
 */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(Candidate.class)
class SpringIntegrationConfiguration {

	@Bean
	IntegrationBridge leaderElectionIntegrationBridge(Election election, ElectionPlan plan,
			ApplicationContext context) {
		return new IntegrationBridge(election, new ContextListeners(List.of(context)), plan.role());
	}

	@Bean
	Feature leaderElectionCandidateTasks() {
		return (start) -> start.contexts()
			.forEach((context) -> context.getBean(IntegrationBridge.class)
				.serve(candidatesIn(context))
				.forEach(start::addTask));
	}

	/** An endpoint with one of our roles would otherwise also start on a follower. */
	@Bean
	SmartInitializingSingleton leaderElectionRoleEndpoints(ElectionPlan plan, ApplicationContext context) {
		return () -> {
			Set<String> roles = new HashSet<>(Set.of(plan.role()));
			candidatesIn(context).values().forEach((candidate) -> roles.add(candidate.get().getRole()));
			context.getBeansOfType(AbstractEndpoint.class, false, false)
				.values()
				.stream()
				.filter((endpoint) -> endpoint.getRole() != null && roles.contains(endpoint.getRole()))
				.forEach((endpoint) -> endpoint.setAutoStartup(false));
		};
	}

	private static Map<String, Supplier<Candidate>> candidatesIn(ApplicationContext context) {
		Map<String, Supplier<Candidate>> candidates = DistinctBeans.of(context, Candidate.class);
		if (!candidates.isEmpty()) {
			Set<Object> foreign = ForeignCandidates.in(context);
			candidates.keySet().removeIf((name) -> foreign.contains(context.getBean(name)));
		}
		return candidates;
	}

}
