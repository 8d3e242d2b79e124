package io.leaderelection.forwarding;

import java.security.GeneralSecurityException;
import java.util.Optional;

import io.leaderelection.Shards;
import io.leaderelection.election.config.ElectionPlan;
import io.leaderelection.election.context.Feature;
import io.leaderelection.election.driver.Election;
import io.micrometer.observation.ObservationRegistry;
import jakarta.servlet.DispatcherType;

import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.Ordered;
import org.springframework.core.env.Environment;
import org.springframework.util.function.SingletonSupplier;

/**
 * Wires forwarding, for the kind of web server that the application has.
 */
@Configuration(proxyBeanMethods = false)
@Conditional(OnForwarding.class)
class ForwardingConfiguration {

	@Bean
	Feature leaderElectionForwardingCheck() {
		return new ForwardingCheck();
	}

	@Bean
	@ConditionalOnWebApplication
	ForwardingMonitor leaderElectionForwardingMonitor(ObjectProvider<ObservationRegistry> observations,
			Election election) {
		return new ForwardingMonitor(observations.getIfUnique(() -> ObservationRegistry.NOOP),
				() -> election.settings().lease());
	}

	@Bean
	@ConditionalOnWebApplication
	Forwarder leaderElectionForwarder(ElectionPlan plan, Election election, Optional<Shards> shards,
			ForwardingMonitor monitor, Environment environment, ObjectProvider<SslBundles> bundles)
			throws GeneralSecurityException {
		ForwardingCheck.check(plan, environment);
		return new Forwarder(plan.properties(),
				(key) -> (key == null) ? election.leaderAddress()
						: shards.flatMap((all) -> all.leadershipOf(key).leaderAddress()),
				ReplicaTrust.ofServer(environment, bundles.getIfUnique()), monitor);
	}

	@Configuration(proxyBeanMethods = false)
	@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
	static class Mvc {

		@Bean
		FilterRegistrationBean<ServletForwarding> leaderElectionServletForwarding(ObjectProvider<Forwarder> forwarder) {
			FilterRegistrationBean<ServletForwarding> filter = new FilterRegistrationBean<>(
					new ServletForwarding(SingletonSupplier.of(forwarder::getObject)::obtain));
			filter.setDispatcherTypes(DispatcherType.REQUEST, DispatcherType.ASYNC);
			// After Boot's filters for forwarded headers and for observations.
			filter.setOrder(Ordered.HIGHEST_PRECEDENCE + 2);
			return filter;
		}

	}

	@Configuration(proxyBeanMethods = false)
	@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
	static class WebFlux {

		@Bean
		ReactiveForwarding leaderElectionReactiveForwarding(Forwarder forwarder) {
			return new ReactiveForwarding(forwarder);
		}

	}

}
