package io.leaderelection.autoconfigure;

import java.net.URLClassLoader;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.concurrent.SubmissionPublisher;

import io.leaderelection.LeaderOnly;
import io.leaderelection.TestLeadership;
import io.reactivex.rxjava3.core.Flowable;
import io.reactivex.rxjava3.processors.PublishProcessor;
import kotlin.Metadata;
import kotlin.coroutines.Continuation;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.reactivestreams.Processor;
import org.reactivestreams.Publisher;

import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.util.ClassUtils;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatException;

/**
 * Loads the starter afresh without its optional libraries. Hiding them from a context
 * alone would leave them to the classes that are already loaded.
 */
class BareClasspathTests {

	private static final String OPTIONAL = "(spring-web|spring-cloud|spring-integration|spring-boot-actuator|spring-boot-health"
			+ "|kotlin|reactor|reactive|rxjava|tomcat|jakarta.servlet|micrometer-core).*";

	@Test
	void theGuardNeedsNeitherSpringWebNorReactorNorMicrometer() throws Exception {
		try (URLClassLoader bare = without(OPTIONAL)) {
			assertThat(ClassUtils.isPresent("org.springframework.http.ResponseEntity", bare)).isFalse();
			assertThat(ClassUtils.isPresent("org.reactivestreams.Publisher", bare)).isFalse();
			assertThat(run(bare, Work.class)).isEqualTo("ran ran null");
		}
	}

	@ParameterizedTest
	@CsvSource(textBlock = """
			ReturnsFlowable, io.projectreactor:reactor-core
			ReturnsPublisher, io.projectreactor:reactor-core
			ReturnsProcessor, io.projectreactor:reactor-core
			ReturnsJdkPublisher, io.projectreactor:reactor-core
			Suspends, kotlinx-coroutines-reactor
			""")
	void workThatCannotBeFollowedWithoutALibraryStopsStartup(String bean, String library) throws Exception {
		Class<?> type = Class.forName(getClass().getName() + "$" + bean);
		try (URLClassLoader bare = without("(spring-web|spring-cloud|spring-integration|reactor).*")) {
			assertThatException().isThrownBy(() -> run(bare, type))
				.withStackTraceContaining(bean + ".run()")
				.withStackTraceContaining(library);
		}
	}

	private static URLClassLoader without(String libraries) throws Exception {
		return new URLClassLoader(ClassPath.entries((name) -> !name.matches(libraries)),
				ClassLoader.getPlatformClassLoader());
	}

	private static Object run(ClassLoader bare, Class<?> bean) throws Exception {
		ClassLoader usual = Thread.currentThread().getContextClassLoader();
		Thread.currentThread().setContextClassLoader(bare);
		try {
			return ((Callable<?>) bare.loadClass(Application.class.getName())
				.getConstructor(Class.class)
				.newInstance(bare.loadClass(bean.getName()))).call();
		}
		finally {
			Thread.currentThread().setContextClassLoader(usual);
		}
	}

	public record Application(Class<?> bean) implements Callable<String> {

		@Override
		public String call() {
			try (AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext()) {
				TestPropertyValues.of("leader-election.enabled=false", "leader-election.retry-period=100ms")
					.applyTo(context);
				context.register(LeaderElectionAutoConfiguration.class, Work.class, this.bean);
				context.refresh();
				Work work = context.getBean(Work.class);
				String led = work.object() + " " + work.stage().toCompletableFuture().join();
				context.getBean(TestLeadership.class).revoke();
				return led + " " + work.object();
			}
		}

	}

	@LeaderOnly
	static class Work {

		Object object() {
			return "ran";
		}

		CompletionStage<String> stage() {
			return CompletableFuture.completedStage("ran");
		}

	}

	static class ReturnsFlowable {

		@LeaderOnly
		Flowable<String> run() {
			return Flowable.empty();
		}

	}

	static class ReturnsPublisher {

		@LeaderOnly
		Publisher<String> run() {
			return Flowable.empty();
		}

	}

	static class ReturnsProcessor {

		@LeaderOnly
		Processor<String, String> run() {
			return PublishProcessor.create();
		}

	}

	static class ReturnsJdkPublisher {

		@LeaderOnly
		Flow.Publisher<String> run() {
			return new SubmissionPublisher<>();
		}

	}

	/** What Kotlin makes of a suspending function. */
	@Metadata
	static class Suspends {

		@LeaderOnly
		Object run(Continuation<String> caller) {
			return "ran";
		}

	}

}
