package io.leaderelection.autoconfigure;

import io.leaderelection.Leadership;
import io.leaderelection.TestLeadership;
import io.leaderelection.config.BlankSections;
import io.leaderelection.config.ElectionPlan;
import io.leaderelection.config.LeaderElectionProperties;
import io.leaderelection.config.UnknownKeyCheck;
import io.leaderelection.driver.Election;
import io.leaderelection.driver.ElectionLeadership;
import io.leaderelection.spring.context.ElectionHost;
import io.leaderelection.spring.context.ElectionHosts;
import io.leaderelection.spring.context.ElectionLifecycle;
import io.leaderelection.spring.context.NativeImageHints;
import io.leaderelection.testing.SoloLeadership;
import io.leaderelection.testing.SoloShards;

import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.context.properties.ConfigurationPropertiesBindHandlerAdvisor;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.context.annotation.Lazy;

/**
 * Wires the election.
 */
@AutoConfiguration
@EnableConfigurationProperties(LeaderElectionProperties.class)
@Import({ LeaderOnlyConfiguration.class, WorkMonitorConfiguration.class, WorkConfiguration.class,
		SpringIntegrationConfiguration.class, SpringCloudConfiguration.class, ForwardingConfiguration.class })
@ImportRuntimeHints(NativeImageHints.class)
public class LeaderElectionAutoConfiguration {

	@Bean
	static ConfigurationPropertiesBindHandlerAdvisor leaderElectionBlankSections() {
		return BlankSections::new;
	}

	@Bean
	ElectionPlan leaderElectionPlan(LeaderElectionProperties properties, ApplicationContext context) {
		UnknownKeyCheck.check(context.getEnvironment());
		return new ElectionPlan(properties, context);
	}

	@Bean
	ElectionHost leaderElectionHost(ElectionPlan plan, ConfigurableApplicationContext context) {
		return ElectionHosts.of(context, plan);
	}

	@Bean
	Election leaderElectionRuntime(ElectionHost host) {
		return host.election();
	}

	@Bean
	Leadership leaderElectionLeadership(Election election) {
		return new ElectionLeadership(election);
	}

	@Bean
	@Lazy
	TestLeadership leaderElectionTestLeadership(ElectionHost host) {
		return new SoloLeadership(host.election(), host.memory(), host::isOff,
				host.shards()
					.map((shards) -> new SoloShards(shards.sharding(), shards.history()::announced))
					.orElse(null));
	}

	@Bean
	ElectionLifecycle leaderElectionLifecycle(ElectionHost host, ApplicationContext context) {
		return new ElectionLifecycle(host, context);
	}

}
