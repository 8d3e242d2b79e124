package io.leaderelection.autoconfigure;

import io.leaderelection.Candidacy;
import io.leaderelection.Leadership;
import io.leaderelection.TestLeadership;
import io.leaderelection.election.config.BlankSections;
import io.leaderelection.election.config.ElectionPlan;
import io.leaderelection.election.config.LeaderElectionProperties;
import io.leaderelection.election.config.UnknownKeyCheck;
import io.leaderelection.election.context.ElectionHost;
import io.leaderelection.election.context.ElectionHosts;
import io.leaderelection.election.context.ElectionLifecycle;
import io.leaderelection.election.context.FeatureImports;
import io.leaderelection.election.context.NativeImageHints;
import io.leaderelection.election.driver.Election;
import io.leaderelection.election.driver.ElectionLeadership;
import io.leaderelection.election.scan.BeanScan;
import io.leaderelection.election.scope.WorkMonitor;
import io.leaderelection.election.testing.SoloKeys;
import io.leaderelection.election.testing.SoloLeadership;

import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingClass;
import org.springframework.boot.context.properties.ConfigurationPropertiesBindHandlerAdvisor;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.context.annotation.Lazy;

/**
 * Wires the election, and imports the features that plug into it.
 */
@AutoConfiguration
@EnableConfigurationProperties(LeaderElectionProperties.class)
@Import({ WorkMonitorConfiguration.class, FeatureImports.class })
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
	Candidacy leaderElectionCandidacy(Election election) {
		return election.candidacy();
	}

	@Bean
	@Lazy
	TestLeadership leaderElectionTestLeadership(ElectionHost host, ObjectProvider<SoloKeys> keys) {
		return new SoloLeadership(host.election(), host.memory(), host::isOff, keys.getIfAvailable());
	}

	/** Stands in for that of {@link WorkMonitorConfiguration}. */
	@Bean
	@Lazy(false)
	@ConditionalOnMissingClass("io.micrometer.core.instrument.MeterRegistry")
	WorkMonitor leaderElectionNoWorkMonitor() {
		return WorkMonitor.NONE;
	}

	@Bean
	BeanScan leaderElectionBeanScan(ConfigurableApplicationContext context) {
		return new BeanScan(context);
	}

	@Bean
	ElectionLifecycle leaderElectionLifecycle(ElectionHost host, ApplicationContext context) {
		return new ElectionLifecycle(host, context);
	}

}
