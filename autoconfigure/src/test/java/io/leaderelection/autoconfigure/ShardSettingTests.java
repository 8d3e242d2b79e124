package io.leaderelection.autoconfigure;

import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;

import io.leaderelection.LeaderOnly;
import io.leaderelection.LeadershipRevokedEvent;
import io.leaderelection.ShardGrantedEvent;
import io.leaderelection.ShardRevokedEvent;
import io.leaderelection.ShardTask;
import io.leaderelection.Shards;
import io.leaderelection.Term;
import io.leaderelection.TestLeadership;
import io.leaderelection.election.actuate.ElectionMetrics;
import io.leaderelection.election.actuate.ElectionReport;
import io.leaderelection.election.actuate.LeaderElectionEndpoint;
import io.leaderelection.election.config.LeaderElectionFailureAnalyzer;
import io.leaderelection.election.context.KubernetesBackend;
import io.leaderelection.election.kubernetes.StubApiServer;
import io.leaderelection.guard.check.ChildContextGuard;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.LazyInitializationBeanFactoryPostProcessor;
import org.springframework.boot.test.context.assertj.AssertableApplicationContext;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.ApplicationListener;
import org.springframework.context.PayloadApplicationEvent;
import org.springframework.context.annotation.Bean;
import org.springframework.context.event.EventListener;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.env.MapPropertySource;
import org.springframework.lang.Nullable;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

class ShardSettingTests {

	private static final String OFF = "leader-election.shards is '0', which turns shards off, but ";

	@ParameterizedTest
	@ValueSource(
			classes = { Task.class, GrantListener.class, RevocationListener.class, LambdaListener.class, Keyed.class })
	void aUseWithShardsOffStopsStartupAndNamesTheProperty(Class<?> use) {
		for (ApplicationContextRunner runner : List.of(Contexts.off(), lazy(Contexts.off()))) {
			runner.withUserConfiguration(use)
				.run((context) -> assertThat(context).getFailure().hasStackTraceContaining(OFF));
		}
		lazy(Sharded.context()).withUserConfiguration(use).run((context) -> assertThat(context).hasNotFailed());
	}

	@ParameterizedTest
	@ValueSource(classes = { ByConstructor.class, ByField.class, BySetter.class, ByFactoryMethod.class })
	void aBeanThatNeedsShardsWhileTheyAreOffIsExplained(Class<?> use) {
		Contexts.off()
			.withUserConfiguration(use)
			.run((context) -> assertThat(
					new LeaderElectionFailureAnalyzer().analyze(context.getStartupFailure()).getDescription())
				.startsWith(OFF));
	}

	@Test
	void anApplicationThatOnlyAsksIsUntouched() {
		for (ApplicationContextRunner runner : List.of(Contexts.off(), lazy(Contexts.off()))) {
			runner.withBean(Asking.class).run((context) -> assertThat(context.getBean(Asking.class).found()).isZero());
		}
		Sharded.context()
			.withBean(Asking.class)
			.run((context) -> assertThat(context.getBean(Asking.class).found()).isEqualTo(5));
	}

	private static ApplicationContextRunner lazy(ApplicationContextRunner runner) {
		return runner.withInitializer(
				(context) -> context.addBeanFactoryPostProcessor(new LazyInitializationBeanFactoryPostProcessor()));
	}

	@Test
	void aLookUpThatNoCheckCanSeeIsExplained() {
		Contexts.off()
			.withInitializer((context) -> ((GenericApplicationContext) context).registerBean(ByConstructor.class,
					() -> new ByConstructor(context.getBean(Shards.class))))
			.run((context) -> assertThat(
					new LeaderElectionFailureAnalyzer().analyze(context.getStartupFailure()).getDescription())
				.startsWith(OFF));
	}

	@ParameterizedTest
	@ValueSource(classes = { Task.class, GrantListener.class, Keyed.class })
	void aUseInAChildContextCounts(Class<?> use) {
		Contexts.off().run((parent) -> {
			child(parent).withBean(Asking.class).run((child) -> assertThat(child).hasNotFailed());
			child(parent).withUserConfiguration(use)
				.run((child) -> assertThat(child).getFailure().hasStackTraceContaining(OFF));
		});
	}

	@Test
	void aUseInAParentContextCounts() {
		new ApplicationContextRunner().withBean(GrantListener.class)
			.run((parent) -> Contexts.off()
				.withParent(parent.getSourceApplicationContext())
				.run((child) -> assertThat(child).getFailure().hasStackTraceContaining(OFF)));
	}

	@Test
	void aChildContextUsesItsParentsShards() {
		Sharded.context().run((parent) -> {
			child(parent).withUserConfiguration(Keyed.class, ByConstructor.class).run((child) -> {
				assertThat(child.getBean(Keyed.class).run()).isEqualTo("ran");
				parent.getBean(TestLeadership.class).revoke("billing");
				assertThat(child.getBean(Keyed.class).run()).isNull();
			});
			child(parent).withBean(Task.class)
				.run((child) -> assertThat(child).getFailure().hasStackTraceContaining("it would never run"));
			Contexts.off()
				.withParent(parent.getSourceApplicationContext())
				.withPropertyValues("leader-election.shards=0")
				.run((child) -> assertThat(child).getFailure()
					.hasStackTraceContaining("shards were on in another context that has the same Lease"));
		});
	}

	private static ApplicationContextRunner child(AssertableApplicationContext parent) {
		return new ApplicationContextRunner().withParent(parent.getSourceApplicationContext())
			.withInitializer(new ChildContextGuard());
	}

	@Test
	void shardsCannotBeTurnedOnBetweenAStopAndAStart() {
		Contexts.off().run((context) -> {
			context.stop();
			TestPropertyValues.of("leader-election.shards=4").applyTo(context.getEnvironment());
			assertThatExceptionOfType(RuntimeException.class).isThrownBy(context::start)
				.withStackTraceContaining("shards were off when the beans were made");
		});
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
			shards=-1 | leader-election.shards is '-1', but it must be from 0 to 1024
			shards=1025 | leader-election.shards is '1025', but it must be from 0 to 1024
			shards=1,024 | leader-election.shards
			shards=${SHARDS} | leader-election.shards
			followers-ready=false | leader-election.followers-ready is 'false', but with leader-election.shards
			migrate-from-config-map=true | leader-election.migrate-from-config-map is 'true', but the old elector
			""")
	void aSettingThatCannotWorkIsRefused(String setting, String message) {
		Sharded.context()
			.withPropertyValues("leader-election." + setting)
			.run((context) -> assertThat(context).getFailure().hasStackTraceContaining(message));
	}

	@Test
	void theLeaseNameLeavesRoomForTheMembers() {
		Sharded.context()
			.withPropertyValues("leader-election.lease-name=" + "a".repeat(243))
			.run((context) -> assertThat(context).hasNotFailed());
		String longer = "leader-election.lease-name=" + "a".repeat(244);
		Contexts.off().withPropertyValues(longer).run((context) -> assertThat(context).hasNotFailed());
		Sharded.context()
			.withPropertyValues(longer)
			.run((context) -> assertThat(context).getFailure().hasStackTraceContaining("other Leases are named"));
	}

	@ParameterizedTest
	@CsvSource({ "'', 0", "'  ', 0", "'${SHARDS:}', 0", "' 8 ', 8", "'${SHARDS:8}', 8", "1024, 1024" })
	void everyShardOfTheCountAsWrittenIsOwnedByTheEndOfStartup(String written, int count) {
		Contexts.off()
			.withInitializer((context) -> context.getEnvironment()
				.getPropertySources()
				.addFirst(new MapPropertySource("untrimmed", Map.of("leader-election.shards", written))))
			.run((context) -> assertThat(
					context.getBeanProvider(Shards.class).stream().flatMap((shards) -> shards.owned().stream()))
				.hasSize(count));
	}

	@Test
	void anApplicationWithoutShardsOrKeyedJobsLoadsNoneOfTheirClasses() throws Exception {
		List<String> loaded = new CopyOnWriteArrayList<>();
		ClassLoader usual = Thread.currentThread().getContextClassLoader();
		try (URLClassLoader fresh = new URLClassLoader(ClassPath.entries((name) -> true), usual) {

			@Override
			protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
				if (!name.startsWith("io.leaderelection.")) {
					return super.loadClass(name, resolve);
				}
				synchronized (getClassLoadingLock(name)) {
					loaded.add(name);
					Class<?> known = findLoadedClass(name);
					return (known != null) ? known : findClass(name);
				}
			}

		}) {
			Thread.currentThread().setContextClassLoader(fresh);
			((Runnable) fresh.loadClass(Plain.class.getName()).getConstructor().newInstance()).run();
		}
		finally {
			Thread.currentThread().setContextClassLoader(usual);
		}
		assertThat(loaded).contains(KubernetesBackend.class.getName())
			.filteredOn((name) -> name.startsWith("io.leaderelection.") && (name.contains(".shards.rules.")
					|| name.contains(".shards.driver.") || name.contains(".keyed.")))
			.isEmpty();
	}

	public static class Plain implements Runnable {

		@Override
		public void run() {
			try (StubApiServer server = new StubApiServer()) {
				Contexts.on(server)
					.withPropertyValues("spring.jmx.enabled=true", "management.endpoints.jmx.exposure.include=*")
					.withBean(Asking.class)
					.run((context) -> {
						Contexts.leader(context);
						context.getBean(Asking.class).unkeyed();
						context.getBean(ElectionMetrics.class).bindTo(new SimpleMeterRegistry());
						assertThat(context.getBean(LeaderElectionEndpoint.class).state()).doesNotContainKey("shards");
						assertThat(context.getBean(ElectionReport.class).readiness()).isEqualTo("UP");
					});
			}
		}

	}

	static class Asking {

		private final List<Object> found = new ArrayList<>();

		@Autowired(required = false)
		private Shards field;

		Asking(ObjectProvider<Shards> provider, Optional<Shards> optional, @Nullable Shards nullable,
				@Autowired(required = false) Shards notRequired) {
			this.found.addAll(Arrays.asList(provider.getIfAvailable(), optional.orElse(null), nullable, notRequired));
		}

		long found() {
			return this.found.stream().filter(Objects::nonNull).count() + ((this.field != null) ? 1 : 0);
		}

		@EventListener
		void any(Object event) {
		}

		@EventListener
		void anyRecord(Record event) {
		}

		@LeaderOnly
		void unkeyed() {
		}

	}

	static class ByConstructor {

		ByConstructor(Shards shards) {
		}

	}

	static class ByField {

		@Autowired
		private Shards shards;

	}

	static class BySetter {

		@Autowired
		void set(Shards shards) {
		}

	}

	static class ByFactoryMethod {

		@Bean
		String text(Shards shards) {
			return "";
		}

	}

	static class Task implements ShardTask {

		@Override
		public void run(int shard, Term term) {
		}

	}

	static class GrantListener {

		@EventListener
		void granted(ShardGrantedEvent event) {
		}

	}

	static class RevocationListener {

		@EventListener({ LeadershipRevokedEvent.class, ShardRevokedEvent.class })
		void revoked() {
		}

	}

	static class LambdaListener {

		@Bean
		ApplicationListener<PayloadApplicationEvent<ShardRevokedEvent>> listener() {
			return (event) -> {
			};
		}

	}

	static class Keyed {

		@LeaderOnly("billing")
		String run() {
			return "ran";
		}

	}

}
