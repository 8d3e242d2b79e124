package io.leaderelection.autoconfigure;

import java.util.List;

import io.leaderelection.Candidacy;
import io.leaderelection.Leadership;
import io.leaderelection.election.actuate.Boot3Health;
import io.leaderelection.election.actuate.Boot4Health;
import io.leaderelection.election.actuate.CheckedWrites;
import io.leaderelection.election.actuate.ElectionMetrics;
import io.leaderelection.election.actuate.ElectionReport;
import io.leaderelection.election.actuate.LeaderElectionEndpoint;
import io.leaderelection.election.actuate.ProbeMembership;
import io.leaderelection.election.config.LeaderElectionProperties;
import io.leaderelection.election.context.Feature;
import io.leaderelection.election.context.FeatureImports;
import io.leaderelection.election.driver.Election;
import io.micrometer.core.instrument.binder.MeterBinder;

import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.actuate.autoconfigure.endpoint.expose.EndpointExposure;
import org.springframework.boot.actuate.autoconfigure.info.ConditionalOnEnabledInfoContributor;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.info.InfoContributor;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;

/**
 * Wires health, metrics, the endpoint and the info entry. It comes after Boot's probes,
 * whose post-processor has the same order and would otherwise replace the probe groups.
 */
@AutoConfiguration(after = LeaderElectionAutoConfiguration.class,
		afterName = { "org.springframework.boot.actuate.autoconfigure.availability.AvailabilityProbesAutoConfiguration",
				"org.springframework.boot.health.autoconfigure.actuate.endpoint.AvailabilityProbesAutoConfiguration" })
@ConditionalOnClass(Endpoint.class)
@ConditionalOnBean(Election.class)
@Import(FeatureImports.class)
public class LeaderElectionActuatorAutoConfiguration {

	@Bean
	ElectionReport leaderElectionReport(Election election, LeaderElectionProperties properties,
			ListableBeanFactory beans) {
		return new ElectionReport(election, properties.followersReady(), properties.waitForApiServer(),
				beans.getBeansOfType(Feature.class)
					.values()
					.stream()
					.flatMap((feature) -> feature.report().stream())
					.toList());
	}

	@Bean
	@ConditionalOnAvailableEndpoint
	LeaderElectionEndpoint leaderElectionEndpoint(Leadership leadership, Candidacy candidacy, ElectionReport report) {
		return new LeaderElectionEndpoint(leadership, candidacy, report);
	}

	@Bean
	@ConditionalOnAvailableEndpoint(endpoint = LeaderElectionEndpoint.class, exposure = EndpointExposure.WEB)
	CheckedWrites leaderElectionCheckedWrites() {
		return new CheckedWrites("leaderelection");
	}

	@Bean
	@ConditionalOnEnabledInfoContributor("leader-election")
	InfoContributor leaderElectionInfoContributor(ElectionReport report) {
		return (info) -> info.withDetail(ProbeMembership.CONTRIBUTOR, report.summary());
	}

	@Configuration(proxyBeanMethods = false)
	@ConditionalOnClass(MeterBinder.class)
	static class MetricsConfiguration {

		@Bean
		ElectionMetrics leaderElectionMetrics(Election election, ListableBeanFactory beans) {
			return new ElectionMetrics(election, List.copyOf(beans.getBeansOfType(Feature.class).values()));
		}

	}

	@Configuration(proxyBeanMethods = false)
	@ConditionalOnClass(name = "org.springframework.boot.actuate.health.HealthEndpointGroups")
	static class Boot3HealthConfiguration {

		@Bean
		org.springframework.boot.actuate.health.HealthContributor leaderElectionHealthContributor(
				ElectionReport report) {
			return Boot3Health.contributor(report);
		}

		@Bean
		Boot3Health leaderElectionHealthGroups(Environment environment) {
			return new Boot3Health(new ProbeMembership(environment));
		}

	}

	@Configuration(proxyBeanMethods = false)
	@ConditionalOnClass(name = "org.springframework.boot.health.actuate.endpoint.HealthEndpointGroups")
	static class Boot4HealthConfiguration {

		@Bean
		org.springframework.boot.health.contributor.HealthContributor leaderElectionHealthContributor(
				ElectionReport report) {
			return Boot4Health.contributor(report);
		}

		@Bean
		Boot4Health leaderElectionHealthGroups(Environment environment) {
			return new Boot4Health(new ProbeMembership(environment));
		}

	}

}
