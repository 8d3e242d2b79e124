package io.leaderelection.autoconfigure;

import java.util.stream.Stream;

import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.util.ClassUtils;

import io.leaderelection.LeaderTask;
import io.leaderelection.Leadership;
import io.leaderelection.TestLeadership;
import io.leaderelection.events.IsolatingEventPublisher;
import io.leaderelection.runtime.Election;
import io.leaderelection.runtime.ElectionLeadership;
import io.leaderelection.runtime.ElectionObserver;
import io.leaderelection.runtime.SoloLeadership;

/**
 * Wires the election.
 */
@AutoConfiguration
@EnableConfigurationProperties(LeaderElectionProperties.class)
@Import({ LeaderOnlyConfiguration.class, SpringIntegrationConfiguration.class, SpringCloudConfiguration.class })
@ImportRuntimeHints(LeaderElectionRuntimeHints.class)
public class LeaderElectionAutoConfiguration {

	@Bean
	ElectionPlan leaderElectionPlan(LeaderElectionProperties properties, ApplicationContext context) {
		return new ElectionPlan(properties, context.getEnvironment(),
				ClassUtils.isPresent(ElectionPlan.SPRING_CLOUD_ELECTOR, context.getClassLoader()));
	}

	@Bean
	@ConditionalOnMissingBean
	ElectionBackend leaderElectionBackend(ElectionPlan plan, ApplicationContext context) {
		if (!plan.isEnabled()) {
			return new SoloBackend(plan);
		}
		return new KubernetesBackend(plan, Connection.of(context));
	}

	@Bean
	Election leaderElectionRuntime(ElectionBackend backend, LeaderElectionProperties properties,
			ApplicationContext context) {
		Election election = new Election(backend.settings(), backend.store(),
				new IsolatingEventPublisher(context)::publishEvent, Election.monotonicClock());
		backend.attach(election);
		if (properties.onLost() == LeaderElectionProperties.OnLost.EXIT) {
			election.addObserver(new ExitOnLoss(context, election));
		}
		return election;
	}

	@Bean
	Leadership leaderElectionLeadership(Election election) {
		return new ElectionLeadership(election);
	}

	@Bean
	TestLeadership leaderElectionTestLeadership(Election election, ElectionBackend backend) {
		return new SoloLeadership(election, backend.store());
	}

	@Bean
	ElectionLifecycle leaderElectionLifecycle(Election election, ElectionBackend backend, ListableBeanFactory beans,
			ObjectProvider<ElectionObserver> observers, ObjectProvider<LeaderTaskSource> sources) {
		observers.forEach(election::addObserver);
		return new ElectionLifecycle(election, backend,
				() -> Stream
					.concat(beans.getBeansOfType(LeaderTask.class).values().stream(),
							sources.stream().flatMap((source) -> source.tasks().stream()))
					.toList());
	}

}
