package io.leaderelection.guard.config;

import io.leaderelection.LeaderOnly;
import io.leaderelection.election.driver.Election;
import io.leaderelection.election.scope.WorkMonitor;
import io.leaderelection.guard.CallAdmission;
import io.leaderelection.guard.KeyedWork;
import io.leaderelection.guard.LeaderOnlyAdvisor;
import io.leaderelection.guard.RetryAdvisor;
import io.leaderelection.guard.check.AfterProxying;
import io.leaderelection.guard.check.GuardCheck;
import io.leaderelection.guard.check.ListenerCalls;
import io.leaderelection.guard.redelivery.BindingRedelivery;
import io.leaderelection.guard.redelivery.Redeliveries;
import io.leaderelection.guard.web.ReactiveRefusals;
import io.leaderelection.guard.web.ReactiveRequests;
import io.leaderelection.guard.web.ServletRefusals;
import io.leaderelection.guard.web.ServletRequests;

import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.context.annotation.Role;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.servlet.handler.MappedInterceptor;

/**
 * Wires {@link LeaderOnly}. The 503 of a follower goes by the classpath and not by the
 * kind of context, since a dispatcher in a child context finds these beans too.
 */
@Configuration(proxyBeanMethods = false)
@Role(BeanDefinition.ROLE_INFRASTRUCTURE)
@ImportRuntimeHints(GuardRuntimeHints.class)
class LeaderOnlyConfiguration {

	@Bean
	@Role(BeanDefinition.ROLE_INFRASTRUCTURE)
	LeaderOnlyAdvisor leaderOnlyAdvisor(ObjectProvider<Election> election, ObjectProvider<WorkMonitor> monitor,
			ObjectProvider<KeyedWork> keyed, BeanFactory beans) {
		SingletonSupplier<KeyedWork> shards = SingletonSupplier.of(keyed::getObject);
		return new LeaderOnlyAdvisor(new CallAdmission(SingletonSupplier.of(election::getObject)::obtain,
				SingletonSupplier.of(monitor::getObject)::obtain, (key) -> shards.obtain().workOf(key), beans));
	}

	@Bean
	@Role(BeanDefinition.ROLE_INFRASTRUCTURE)
	@Conditional(RetryAdvisor.OnRetryLibrary.class)
	RetryAdvisor leaderElectionRetryAdvisor() {
		return new RetryAdvisor();
	}

	@Bean
	@Role(BeanDefinition.ROLE_INFRASTRUCTURE)
	static GuardCheck leaderOnlyGuardCheck(ConfigurableApplicationContext context) {
		return new GuardCheck(context);
	}

	@Bean
	@Role(BeanDefinition.ROLE_INFRASTRUCTURE)
	static AfterProxying leaderOnlyAfterProxying(GuardCheck check) {
		return check.startProxying();
	}

	@Bean
	ListenerCalls leaderOnlyListenerCalls(GuardCheck check) {
		return check.listenerCalls();
	}

	@Bean
	Redeliveries leaderElectionRedeliveries(ConfigurableListableBeanFactory beans, LeaderOnlyAdvisor advisor) {
		return new Redeliveries(beans, advisor.admission());
	}

	@Configuration(proxyBeanMethods = false)
	@ConditionalOnClass(name = { "org.springframework.web.servlet.DispatcherServlet", "jakarta.servlet.Servlet" })
	static class Mvc {

		@Bean
		ServletRefusals leaderElectionServletRefusals(LeaderOnlyAdvisor advisor) {
			return new ServletRefusals(advisor.admission());
		}

		@Bean
		ServletRequests leaderElectionServletRequests(LeaderOnlyAdvisor advisor) {
			return new ServletRequests(advisor.admission());
		}

		@Bean
		MappedInterceptor leaderElectionEarlyCheck(LeaderOnlyAdvisor advisor) {
			return new MappedInterceptor(null, ServletRefusals.earlyCheck(advisor.admission()));
		}

	}

	@Configuration(proxyBeanMethods = false)
	@ConditionalOnClass(name = "org.springframework.cloud.stream.binder.BinderCustomizer")
	static class Bindings {

		@Bean
		BindingRedelivery leaderElectionBindingRedelivery(Redeliveries redeliveries) {
			return new BindingRedelivery(redeliveries);
		}

	}

	@Configuration(proxyBeanMethods = false)
	@ConditionalOnClass(name = "org.springframework.web.reactive.DispatcherHandler")
	static class WebFlux {

		@Bean
		ReactiveRefusals leaderElectionReactiveRefusals(LeaderOnlyAdvisor advisor, ApplicationContext context) {
			return new ReactiveRefusals(advisor.admission(), context);
		}

		@Bean
		ReactiveRequests leaderElectionReactiveRequests(LeaderOnlyAdvisor advisor) {
			return new ReactiveRequests(advisor.admission());
		}

		@Bean
		ReactiveRefusals.Unhandled leaderElectionUnhandledRefusals() {
			return new ReactiveRefusals.Unhandled();
		}

	}

}
