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
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.integration.config.MessagingAnnotationBeanPostProcessor;
import org.springframework.integration.endpoint.AbstractEndpoint;
import org.springframework.integration.leader.Candidate;
import org.springframework.integration.support.SmartLifecycleRoleController;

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

	/**
	 * It comes before the tasks' components are looked for, by the order of the features.
	 */
	@Bean
	SmartInitializingSingleton leaderElectionRoleEndpoints(ElectionPlan plan, ConfigurableApplicationContext context) {
		return () -> {
			// Spring would make these endpoints later in its startup.
			context.getBeansOfType(MessagingAnnotationBeanPostProcessor.class, false, false)
				.values()
				.forEach(MessagingAnnotationBeanPostProcessor::afterSingletonsInstantiated);
			context.getBeansOfType(AbstractEndpoint.class, false, false);
			Set<String> roles = new HashSet<>(Set.of(plan.role()));
			candidatesIn(context).values().forEach((candidate) -> roles.add(candidate.get().getRole()));
			for (SmartLifecycleRoleController controller : context.getBeansOfType(SmartLifecycleRoleController.class)
				.values()) {
				roles.forEach((role) -> RoleFlow.tasksOf(role, controller)
					.forEach(context.getBeanFactory()::registerSingleton));
				context.getBeanFactory().addBeanPostProcessor(new LateRoleCheck(roles, controller));
			}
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
