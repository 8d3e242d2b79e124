package io.leaderelection.autoconfigure;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;

import io.leaderelection.LeaderScheduled;
import io.leaderelection.jobs.ScheduledBeans;
import io.leaderelection.jobs.UnschedulableMethodException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import reactor.core.publisher.Mono;

import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aot.generate.ClassNameGenerator;
import org.springframework.aot.generate.DefaultGenerationContext;
import org.springframework.aot.generate.InMemoryGeneratedFiles;
import org.springframework.aot.hint.predicate.RuntimeHintsPredicates;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.context.PropertyPlaceholderAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Scope;
import org.springframework.context.annotation.ScopedProxyMode;
import org.springframework.context.aot.ApplicationContextAotGenerator;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.context.support.SimpleThreadScope;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.javapoet.ClassName;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.web.context.request.RequestScope;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatException;

class LeaderScheduledPlacementTests {

	private final ApplicationContextRunner runner = Contexts.off()
		.withConfiguration(AutoConfigurations.of(PropertyPlaceholderAutoConfiguration.class));

	@ParameterizedTest(name = "{0}")
	@CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
			name=a | it has no schedule. Set exactly one
			cron=@daily;delay=1s | it has cron and fixedDelay
			rate=1s;delay=1s | it has fixedDelay and fixedRate
			rate=0 | fixedRate is '0'
			cron=@daily;initially=1s | no first run for initialDelay
			delay=1s;retries=-1 | retries is '-1'. Give a whole number
			delay=1s;retries=99999999999 | from 0 to 999999
			delay=1s;retry-delay=0 | retryDelay is '0'
			delay=1s;timeout=soon | timeout is 'soon'
			cron=0 2 * * * | Give second, minute, hour
			cron=0 0 0 30 2 * | which is never due
			cron=${missing} | Set that property
			cron=@daily;zone=Europe/Pariss | zone is 'Europe/Pariss'. Give a time zone
			cron=@daily;within=-1s | catchUpWithin is '-1s'
			delay=soon | fixedDelay is 'soon'. Give a duration such as
			delay=0 | Give a duration from 1ms
			delay=999999999d | to 3650d
			delay=1s;zone=UTC | no time of day for zone
			delay=1s;within=1s | no time of day for catchUpWithin
			delay=1s;name=a\tb | on one line
			""")
	void anAttributeThatCannotWorkStopsStartup(String properties, String message) {
		assertRefused(this.runner.withBean("job", Configured.class).withPropertyValues(properties.split(";")), message);
	}

	@ParameterizedTest(name = "{0}")
	@CsvSource(delimiter = '|', textBlock = """
			ReturnsFuture | CompletableFuture may outlast the call
			ReturnsMono | Mono may outlast the call
			ReturnsObject | Object may outlast the call
			AsyncMethod | Remove @Async
			AsyncClass | Remove @Async
			AlsoScheduled | Remove @Scheduled
			TwoInstants | it takes [Instant, Instant]
			Static | it is static
			Prototype | prototype
			PerRequest | scope is not active
			""")
	void aMethodThatCannotWorkStopsStartup(String type, String message) throws Exception {
		assertRefused(this.runner.withUserConfiguration(Class.forName(getClass().getName() + "$" + type))
			.withInitializer((context) -> context.getBeanFactory().registerScope("request", new RequestScope())),
				message);
	}

	@Test
	void aMethodThatAProxyWouldMissStopsStartup() {
		assertRefused(proxied(new Final(), true), "it is final");
		assertRefused(proxied(new Plain(), false), "the bean's proxy does not have that method");
	}

	@ParameterizedTest
	@CsvSource({ "cron=@daily;zone=IST,1", "cron=@daily;zone=GMT+5:30,1", "cron=@daily;zone=+02:00,1", "delay=-,0",
			"rate=-;initially=1s,0", "rate=1d;initially=1d,1" })
	void whatScheduledTakesIsTaken(String properties, int jobs) {
		this.runner.withBean("job", Configured.class)
			.withPropertyValues(properties.split(";"))
			.run((context) -> assertThat(context.getBean(ScheduledBeans.class).jobNames()).hasSize(jobs));
	}

	@Test
	void eachScheduleOfAMethodIsAJobAndAnOverrideReplacesThem() {
		this.runner.withBean("composed", Composed.class)
			.withBean("repeated", Repeated.class)
			.withBean("overriding", Overriding.class)
			.run((context) -> assertThat(context.getBean(ScheduledBeans.class).jobNames()).containsExactlyInAnyOrder(
					"composed.run", "composed.run.2", "repeated.run", "repeated.run.3", "overriding.run"));
	}

	@Test
	void twoJobsCannotShareAName() {
		assertRefused(this.runner.withBean("one", Configured.class)
			.withBean("two", Configured.class)
			.withPropertyValues("cron=@daily", "name=same"), "'two': the name 'same' is taken by");
	}

	@Test
	void nameAndNumberHaveLimits() {
		ApplicationContextRunner full = this.runner;
		for (int i = 0; i < 64; i++) {
			full = full.withBean("job" + i, Plain.class);
		}
		full.run((context) -> assertThat(context.getBean(ScheduledBeans.class).jobNames()).hasSize(64));
		assertRefused(full.withBean("more", Plain.class), "room for 64 jobs, and this one has 65");
		assertRefused(this.runner.withBean("n".repeat(197), Plain.class), "at most 200 characters");
	}

	@Test
	void aBeanIsOneJobHoweverItIsDeclared() {
		this.runner.withUserConfiguration(Declarations.class).withInitializer((context) -> {
			context.getBeanFactory().registerScope("thread", new SimpleThreadScope());
			context.getBeanFactory().registerSingleton("registered", new Plain());
		})
			.run((context) -> assertThat(context.getBean(ScheduledBeans.class).jobNames())
				.containsExactlyInAnyOrder("behindAnInterface.run", "scoped.run", "registered.run"));
	}

	@Test
	void aLazyBeanThatHidesItsClassIsRefusedWhenItIsMade() {
		this.runner.withUserConfiguration(Hidden.class)
			.run((context) -> assertThatException().isThrownBy(() -> context.getBean("hidden"))
				.withStackTraceContaining("the bean is made after startup"));
	}

	@Test
	void aRelatedContextWithNoElectionIsRefused() {
		ApplicationContextRunner bare = new ApplicationContextRunner().withBean("job", Plain.class);
		bare.run((parent) -> assertRefused(this.runner.withParent(parent), "context that has no election"));
		this.runner.run((parent) -> assertRefused(bare.withParent(parent), "context that has no election"));
	}

	@Test
	void aNativeImageMayCallTheMethod() throws Exception {
		GenericApplicationContext context = new GenericApplicationContext();
		context.registerBean("job", Plain.class);
		DefaultGenerationContext generation = new DefaultGenerationContext(
				new ClassNameGenerator(ClassName.get("example", "App")), new InMemoryGeneratedFiles());
		new ApplicationContextAotGenerator().processAheadOfTime(context, generation);
		assertThat(RuntimeHintsPredicates.reflection().onMethod(Plain.class.getDeclaredMethod("run")).invoke())
			.accepts(generation.getRuntimeHints());
	}

	private ApplicationContextRunner proxied(Object target, boolean subclass) {
		ProxyFactory proxy = new ProxyFactory(target);
		proxy.setProxyTargetClass(subclass);
		return this.runner
			.withInitializer((context) -> context.getBeanFactory().registerSingleton("job", proxy.getProxy()));
	}

	private static void assertRefused(ApplicationContextRunner runner, String message) {
		runner.run((context) -> {
			assertThat(context).hasFailed();
			assertThat(NestedExceptionUtils.getMostSpecificCause(context.getStartupFailure()))
				.isInstanceOf(UnschedulableMethodException.class)
				.hasMessageContainingAll(".run() of the bean '", message);
		});
	}

	static class Configured {

		@LeaderScheduled(name = "${name:}", cron = "${cron:}", zone = "${zone:}", fixedDelay = "${delay:}",
				catchUpWithin = "${within:}", fixedRate = "${rate:}", initialDelay = "${initially:}",
				retries = "${retries:}", retryDelay = "${retry-delay:}", timeout = "${timeout:}")
		void run() {
		}

	}

	interface Service {

		default void serve() {
		}

	}

	static class Plain implements Service {

		@LeaderScheduled(cron = " @yearly ")
		void run() {
		}

	}

	@Retention(RetentionPolicy.RUNTIME)
	@LeaderScheduled(cron = "@yearly")
	@interface Yearly {

	}

	@Retention(RetentionPolicy.RUNTIME)
	@LeaderScheduled(cron = "@monthly")
	@interface Monthly {

	}

	static class Composed {

		@Yearly
		@Monthly
		void run() {
		}

	}

	static class Repeated {

		@LeaderScheduled(cron = "@yearly")
		@LeaderScheduled(cron = "-")
		@LeaderScheduled(cron = "@monthly")
		void run() {
		}

	}

	static class Overriding extends Repeated {

		@Override
		@Monthly
		void run() {
		}

	}

	static class Final {

		@LeaderScheduled(cron = "@yearly")
		final void run() {
		}

	}

	static class ReturnsFuture {

		@LeaderScheduled(cron = "@yearly")
		CompletableFuture<Void> run() {
			return null;
		}

	}

	static class ReturnsMono {

		@LeaderScheduled(cron = "@yearly")
		Mono<Void> run() {
			return null;
		}

	}

	static class ReturnsObject {

		@LeaderScheduled(cron = "@yearly")
		Object run() {
			return null;
		}

	}

	static class AsyncMethod {

		@Async
		@LeaderScheduled(cron = "@yearly")
		void run() {
		}

	}

	@Async
	static class AsyncClass extends Plain {

	}

	static class AlsoScheduled {

		@Scheduled(cron = "@yearly")
		@LeaderScheduled(cron = "@yearly")
		void run() {
		}

	}

	static class TwoInstants {

		@LeaderScheduled(cron = "@yearly")
		void run(Instant one, Instant other) {
		}

	}

	static class Static {

		@LeaderScheduled(cron = "@yearly")
		static void run() {
		}

	}

	@Scope("prototype")
	static class Prototype extends Plain {

	}

	@Scope(scopeName = "request", proxyMode = ScopedProxyMode.TARGET_CLASS)
	static class PerRequest extends Plain {

	}

	static class Declarations {

		private final Plain shared = new Plain();

		@Bean
		Service behindAnInterface() {
			return this.shared;
		}

		@Bean
		Service theSameAgain() {
			return this.shared;
		}

		@Bean
		@Scope(scopeName = "thread", proxyMode = ScopedProxyMode.TARGET_CLASS)
		Plain scoped() {
			return new Plain();
		}

	}

	static class Hidden {

		@Bean
		@Lazy
		Service hidden() {
			return new Plain();
		}

	}

}
