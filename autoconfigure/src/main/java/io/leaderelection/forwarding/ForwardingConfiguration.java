package io.leaderelection.forwarding;

import java.security.GeneralSecurityException;
import java.util.function.Supplier;

import io.leaderelection.election.config.ElectionPlan;
import io.leaderelection.election.context.Feature;
import io.leaderelection.election.driver.Election;
import io.leaderelection.election.driver.KeyOwners;
import io.leaderelection.guard.KeyedWork;
import io.leaderelection.guard.LeaderOnlyAdvisor;
import io.micrometer.observation.ObservationRegistry;
import jakarta.servlet.DispatcherType;

import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.DependsOn;
import org.springframework.core.Ordered;
import org.springframework.core.PriorityOrdered;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.Environment;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.context.WebApplicationContext;

/**
 * Wires forwarding, for the kind of web server that the application has.
 */
@Configuration(proxyBeanMethods = false)
@Conditional(OnForwarding.class)
class ForwardingConfiguration {

	/** What an open request takes of the heap, in the server and here, and some more. */
	private static final int SERVLET_REQUEST_BYTES = 160 << 10;

	private static final int REACTIVE_REQUEST_BYTES = 96 << 10;

	@Bean
	Feature leaderElectionForwardingCheck(ElectionPlan plan, Environment environment) {
		return new ForwardingCheck(plan.properties().forwarding(), environment);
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
	static HeaderRoom leaderElectionHeaderRoom(ConfigurableEnvironment environment) {
		return new HeaderRoom(environment);
	}

	@Bean
	@ConditionalOnWebApplication
	Owners leaderElectionOwners(Election election, KeyedWork shards, KeyOwners keys) {
		return new ElectedOwners(election, shards, keys);
	}

	@Bean
	@ConditionalOnWebApplication
	@DependsOn("leaderElectionForwardingCheck")
	Forwarder leaderElectionForwarder(ElectionPlan plan, Owners owners, ForwardingMonitor monitor,
			ApplicationContext context, ObjectProvider<SslBundles> bundles) throws GeneralSecurityException {
		int requestBytes = (context instanceof WebApplicationContext) ? SERVLET_REQUEST_BYTES : REACTIVE_REQUEST_BYTES;
		return new Forwarder(plan.properties(), owners,
				ReplicaTrust.ofServer(context.getEnvironment(), bundles.getIfUnique()), monitor,
				Runtime.getRuntime().maxMemory() / requestBytes);
	}

	@Configuration(proxyBeanMethods = false)
	@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
	static class Mvc {

		@Bean
		FilterRegistrationBean<ServletReception> leaderElectionServletReception(ObjectProvider<Forwarder> forwarder,
				LeaderOnlyAdvisor guard) {
			FilterRegistrationBean<ServletReception> filter = new Outermost(
					new ServletReception(later(() -> forwarder.getObject().reception()), guard.admission()));
			filter.setDispatcherTypes(DispatcherType.REQUEST, DispatcherType.ASYNC, DispatcherType.ERROR);
			filter.setOrder(Ordered.HIGHEST_PRECEDENCE);
			return filter;
		}

		@Bean
		FilterRegistrationBean<ServletForwarding> leaderElectionServletForwarding(ObjectProvider<Forwarder> forwarder,
				LeaderOnlyAdvisor guard) {
			FilterRegistrationBean<ServletForwarding> filter = new FilterRegistrationBean<>(
					new ServletForwarding(later(forwarder::getObject), guard.admission()));
			filter.setDispatcherTypes(DispatcherType.REQUEST, DispatcherType.ASYNC);
			// After Boot's filters for forwarded headers and for observations.
			filter.setOrder(Ordered.HIGHEST_PRECEDENCE + 2);
			return filter;
		}

		private static <T> Supplier<T> later(Supplier<T> bean) {
			return SingletonSupplier.of(bean)::obtain;
		}

		/** Boot's filter for forwarded headers has the highest precedence already. */
		private static final class Outermost extends FilterRegistrationBean<ServletReception>
				implements PriorityOrdered {

			Outermost(ServletReception filter) {
				super(filter);
			}

		}

	}

	@Configuration(proxyBeanMethods = false)
	@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
	static class WebFlux {

		@Bean
		ReactiveForwarding leaderElectionReactiveForwarding(Forwarder forwarder, LeaderOnlyAdvisor guard,
				Environment environment) {
			return new ReactiveForwarding(forwarder, guard.admission(),
					environment.getProperty("spring.webflux.base-path", ""));
		}

	}

}
