package io.leaderelection.autoconfigure;

import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

import io.leaderelection.LeaderOnly;
import io.leaderelection.election.config.LeaderElectionFailureAnalyzer;
import jakarta.annotation.PostConstruct;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.ParallelFlux;

import org.springframework.beans.factory.BeanNameAware;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.scheduling.annotation.Scheduled;

import static org.assertj.core.api.Assertions.assertThat;

class LeaderOnlyPlacementTests {

	@ParameterizedTest
	@CsvSource(textBlock = """
			FinalMethod, run, it is final
			PrivateMethod, run, it is private
			StaticMethod, run, it is static
			FinalClass, run, its class is final
			PrimitiveReturn, run, no int to return
			StaticJobInGuardedClass, run, it is static
			LazyStream, run, its Stream runs after the call
			Parallel, run, its ParallelFlux runs after the call
			FinalGetter, run, status() would see null fields
			Callback, run, lifecycle callbacks
			Initializing, afterPropertiesSet, lifecycle callbacks
			Disposable, destroy, lifecycle callbacks
			Named, setBeanName, lifecycle callbacks
			BeanMethod, job, not the bean that it returns
			GuardedConfiguration, job, not the bean that it returns
			""")
	void aPlacementThatCannotBeGuardedStopsStartup(String type, String method, String obstacle)
			throws ClassNotFoundException {
		Contexts.off().withUserConfiguration(Class.forName(getClass().getName() + "$" + type)).run((context) -> {
			assertThat(context).hasFailed();
			assertThat(new LeaderElectionFailureAnalyzer().analyze(context.getStartupFailure()).getDescription())
				.contains(type + "." + method + "()", obstacle);
		});
	}

	@Test
	void aGuardedClassIsSetUpOnEveryReplica() {
		StringBuilder calls = new StringBuilder();
		Contexts.off()
			.withBean(GuardedClassWithCallbacks.class, () -> new GuardedClassWithCallbacks(calls))
			.run((context) -> assertThat(calls).hasToString("properties singletons"));
	}

	@Test
	void reactorsHookIsInstalledAtStartupAndOnlyForAReactiveMethod() {
		BooleanSupplier installed = Contexts.removeReactorHook();
		Contexts.off()
			.withBean(GuardPathTests.Task.class)
			.run((context) -> assertThat(installed.getAsBoolean()).isFalse());
		Contexts.off()
			.withBean(GuardedPublisherTests.Calls.class)
			.run((context) -> assertThat(installed.getAsBoolean()).isTrue());
	}

	static class FinalMethod {

		@LeaderOnly
		final void run() {
		}

	}

	static class PrivateMethod {

		@LeaderOnly
		private void run() {
		}

	}

	static class StaticMethod {

		@LeaderOnly
		static void run() {
		}

	}

	static final class FinalClass {

		@LeaderOnly
		void run() {
		}

	}

	@LeaderOnly
	static class PrimitiveReturn {

		int run() {
			return 1;
		}

	}

	@LeaderOnly
	static class StaticJobInGuardedClass {

		@Scheduled(fixedDelay = 1)
		static void run() {
		}

	}

	static class LazyStream {

		@LeaderOnly
		Stream<String> run() {
			return Stream.of("late");
		}

	}

	static class Parallel {

		@LeaderOnly
		ParallelFlux<String> run() {
			return Flux.just("late").parallel();
		}

	}

	static class FinalGetter {

		private String status = "new";

		@LeaderOnly
		void run() {
			this.status = "done";
		}

		final String status() {
			return read();
		}

		private String read() {
			return this.status;
		}

	}

	static class Callback {

		@LeaderOnly
		@PostConstruct
		void run() {
		}

	}

	static class Initializing implements InitializingBean {

		@LeaderOnly
		@Override
		public void afterPropertiesSet() {
		}

	}

	static class Named implements BeanNameAware {

		@LeaderOnly
		@Override
		public void setBeanName(String name) {
		}

	}

	static class Disposable implements DisposableBean {

		@LeaderOnly
		@Override
		public void destroy() {
		}

	}

	@Configuration(proxyBeanMethods = false)
	static class BeanMethod {

		@Bean
		@LeaderOnly
		Runnable job() {
			return () -> {
			};
		}

	}

	@LeaderOnly
	@Configuration
	static class GuardedConfiguration {

		@Bean
		Runnable job() {
			return () -> {
			};
		}

	}

	@LeaderOnly
	static class GuardedClassWithCallbacks implements InitializingBean, SmartInitializingSingleton {

		private final StringBuilder calls;

		GuardedClassWithCallbacks(StringBuilder calls) {
			this.calls = calls;
		}

		@Override
		public void afterPropertiesSet() {
			this.calls.append("properties");
		}

		@Override
		public void afterSingletonsInstantiated() {
			this.calls.append(" singletons");
		}

	}

}
