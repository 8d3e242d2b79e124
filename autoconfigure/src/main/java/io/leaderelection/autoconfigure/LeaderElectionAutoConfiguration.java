package io.leaderelection.autoconfigure;

import io.leaderelection.Leadership;
import io.leaderelection.TestLeadership;
import io.leaderelection.config.BlankSections;
import io.leaderelection.config.ElectionPlan;
import io.leaderelection.config.LeaderElectionProperties;
import io.leaderelection.config.UnknownKeyCheck;
import io.leaderelection.driver.Election;
import io.leaderelection.driver.ElectionLeadership;
import io.leaderelection.scope.WorkMonitor;
import io.leaderelection.spring.context.ElectionHost;
import io.leaderelection.spring.context.ElectionHosts;
import io.leaderelection.spring.context.ElectionLifecycle;
import io.leaderelection.spring.context.FeatureImports;
import io.leaderelection.spring.context.NativeImageHints;
import io.leaderelection.spring.context.scan.BeanScan;
import io.leaderelection.testing.SoloLeadership;

import org.springframework.beans.factory.ObjectProvider;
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
