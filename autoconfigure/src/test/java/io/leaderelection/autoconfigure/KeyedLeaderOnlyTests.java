package io.leaderelection.autoconfigure;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

import io.leaderelection.LeaderOnly;
import io.leaderelection.LeaderScheduled;
import io.leaderelection.Leadership;
import io.leaderelection.NotLeaderException;
import io.leaderelection.Shards;
import io.leaderelection.Term;
import io.leaderelection.TestLeadership;
import io.leaderelection.election.driver.Election;
import io.leaderelection.election.scope.TermWork;
import io.leaderelection.guard.key.CallKey;
import io.leaderelection.shards.ShardsFeature;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Schedulers;

import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.annotation.AliasFor;
import org.springframework.scheduling.annotation.Async;
import org.springframework.util.ReflectionUtils;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

class KeyedLeaderOnlyTests {

	private static final String MINE = Sharded.key(0);

	private static final String THEIRS = Sharded.key(1);

	private final ApplicationContextRunner runner = Sharded.context().withBean("tenants", Tenants.class);

	@Test
	void eachKindOfResultGoesByItsKeyAndNotByTheLeader() {
		this.runner.run((context) -> {
			Tenants tenants = context.getBean(Tenants.class);
			context.getBean(TestLeadership.class).revoke();
			context.getBean(TestLeadership.class).revoke(THEIRS);
			assertThat(tenants.plain(MINE, () -> "ran")).isEqualTo("ran");
			assertThat(tenants.optional(new Order(MINE))).contains("ran");
			assertThat(tenants.future(MINE, CompletableFuture.completedFuture("ran"))).isCompletedWithValue("ran");
			assertThat(tenants.mono(MINE).block()).isEqualTo("ran");
			assertThat(tenants.byBean(MINE)).isEqualTo("ran");

			assertThat(tenants.plain(THEIRS, () -> "ran")).isNull();
			assertThat(tenants.optional(new Order(THEIRS))).isEmpty();
			assertThat(tenants.future(THEIRS, new CompletableFuture<>())).isCompletedWithValue(null);
			assertThat(tenants.mono(THEIRS).block()).isNull();
			assertThat(tenants.byBean(THEIRS)).isNull();
		});
	}

	@Test
	void aSubscriptionAsksForItsKeyEachTime() {
		this.runner.run((context) -> {
			Mono<String> declared = context.getBean(Tenants.class).mono(MINE);
			Mono<?> hidden = (Mono<?>) context.getBean(Tenants.class).plain(MINE, () -> Mono.just("ran"));
			context.getBean(TestLeadership.class).revoke(MINE);
			assertThat(declared.block()).isNull();
			assertThatExceptionOfType(NotLeaderException.class).isThrownBy(hidden::block);

			context.getBean(TestLeadership.class).grant(MINE);
			context.getBean(TestLeadership.class).revoke();
			assertThat(declared.block()).isEqualTo("ran");
			assertThat(hidden.block()).isEqualTo("ran");
		});
	}

	@Test
	void aClassAComposedAnnotationAndAnInterfaceCanGiveTheKey() {
		this.runner.withBean(Billing.class)
			.withBean(Renamed.class)
			.withBean("lambda", Syncer.class, () -> (any) -> "ran")
			.run((context) -> {
				Billing billing = context.getBean(Billing.class);
				String other = Sharded.keyApartFrom("billing");
				Collection<Syncer> syncers = context.getBeansOfType(Syncer.class).values();
				assertThat(billing.ofClass()).isEqualTo("ran");
				context.getBean(TestLeadership.class).revoke("billing");
				assertThat(billing.ofClass()).isNull();
				assertThat(billing.ofLeader()).isEqualTo("ran");
				assertThat(billing.composed("billing")).isNull();
				assertThat(billing.composed(other)).isEqualTo("ran");
				assertThat(syncers).extracting((syncer) -> syncer.sync("billing")).containsExactly(null, null);
				assertThat(syncers).extracting((syncer) -> syncer.sync(other)).containsExactly("ran", "ran");
			});
	}

	@Test
	void aShardWaitsForItsCallsAndFuturesAndKeepsTheirTerm() {
		this.runner.run((context) -> {
			Tenants tenants = context.getBean(Tenants.class);
			Leadership mine = context.getBean(Shards.class).leadershipOf(MINE);
			Leadership theirs = context.getBean(Shards.class).leadershipOf(THEIRS);
			Term term = mine.currentTerm().orElseThrow();
			Term otherTerm = theirs.currentTerm().orElseThrow();
			CompletableFuture<String> pending = new CompletableFuture<>();
			tenants.future(MINE, pending);

			tenants.plain(MINE, () -> {
				mine.stepDown();
				assertThat(mine.currentTerm()).isEmpty();
				assertThat(mine.termOfCall()).contains(term);
				assertThat(context.getBean(Leadership.class).termOfCall()).contains(term);
				assertThat(theirs.termOfCall()).isEmpty();
				assertThat(tenants.plain(MINE, () -> "nested")).isEqualTo("nested");
				return null;
			});
			assertThat(mine.termOfCall()).isEmpty();
			assertThat(tenants.plain(MINE, () -> "ran")).isNull();
			TermWork work = workOf(context, MINE);
			Contexts.await()
				.until(() -> work.describe().equals(Tenants.class.getName() + ".future() for the key '" + MINE + "'"));
			assertThat(term.isValid()).isTrue();

			pending.complete("done");
			Contexts.await().until(mine::isLeader);
			assertThat(term.isValid()).isFalse();
			assertThat(mine.currentTerm().orElseThrow().fencingToken()).isGreaterThan(term.fencingToken());
			assertThat(otherTerm.shouldContinue()).isTrue();
			assertThat(context.getBean(Leadership.class).isLeader()).isTrue();
		});
	}

	@Test
	void aKeyThatReplicasCouldDisagreeOnRunsNothing() {
		this.runner.run((context) -> {
			Tenants tenants = context.getBean(Tenants.class);
			for (Object key : Arrays.asList(null, Optional.empty(), new Object(), new int[0], new Order(new Object()),
					List.of(new byte[0]), Set.of("a", "b"), Map.of())) {
				assertThatIllegalArgumentException().as("the key %s", key)
					.isThrownBy(() -> tenants.plain(key, () -> "ran"))
					.withMessageContaining("Tenants.plain() did not run, because its key \"#tenant\" is unusable");
			}
			assertThatIllegalArgumentException().isThrownBy(() -> tenants.optional(null))
				.withMessageContaining("#order.tenant");
			Mono<String> subscription = tenants.mono(null);
			assertThatIllegalArgumentException().isThrownBy(subscription::block).withMessageEndingWith("it is null");

			for (Object key : List.of("", 7L, UUID.randomUUID(), Thread.State.NEW, new Order("a"), Optional.of("a"),
					"Jo.Smith@facade-studio.example")) {
				assertThat(tenants.plain(key, () -> "ran")).as("the key %s", key).isEqualTo("ran");
			}
			context.getBean(TestLeadership.class).revoke("7");
			assertThat(tenants.plain(7L, () -> "ran")).isNull();
		});
	}

	@Test
	void eachPartOfAConcatenationIsHeldToTheSameRule() {
		this.runner.run((context) -> {
			Tenants tenants = context.getBean(Tenants.class);
			assertThatIllegalArgumentException().isThrownBy(() -> tenants.joined(new Object()))
				.withMessageContaining("comes from Object.toString()");
			assertThatIllegalArgumentException().isThrownBy(() -> tenants.joined(new Order(new Object())));
			// Replicas of every version must get the same text.
			Map.<Object, String>of("Jo.Smith@facade", "t-Jo.Smith@facade", 7L, "t-7", new Order("a"),
					"t-Order[tenant=a]", List.of("a", "b"), "t-a,b")
				.forEach((part,
						key) -> assertThat(CallKey
							.declaredBy(ReflectionUtils.findMethod(Tenants.class, "joined", Object.class),
									Tenants.class)
							.of(null, new Object[] { part }, CallKey.sharedContext(context))).isEqualTo(key));
		});
	}

	@ParameterizedTest
	@ValueSource(booleans = { true, false })
	void blockingCodeInsideTwoTermsCountsInBoth(boolean ofTheLeader) {
		this.runner.withPropertyValues(Contexts.LONG_DRAIN).run((context) -> {
			Tenants tenants = context.getBean(Tenants.class);
			Leadership leadership = ofTheLeader ? context.getBean(Leadership.class)
					: context.getBean(Shards.class).leadershipOf(MINE);
			TermWork work = ofTheLeader ? context.getBean(Election.class).work() : workOf(context, MINE);
			try (StubbornWork job = new StubbornWork()) {
				Disposable subscriber = tenants
					.ofLeader(tenants.ofKey(MINE, Mono.fromCallable(job::run).subscribeOn(Schedulers.boundedElastic())))
					.subscribe();
				job.awaitStart();
				subscriber.dispose();
				leadership.stepDown();
				Contexts.await().until(() -> !work.describe().contains("the event listeners"));
				job.holdsUp(work);
			}
		});
	}

	@Test
	void aDrainingSubscriptionMayMakeFurtherCallsFromInsideAnotherTerm() {
		this.runner.run((context) -> {
			Tenants tenants = context.getBean(Tenants.class);
			Sinks.Empty<Void> reply = Sinks.empty();
			CompletableFuture<String> result = tenants
				.ofLeader(tenants.ofKey(MINE, reply.asMono().then(tenants.ofLeader(Mono.just("ran")))))
				.toFuture();
			StubbornWork.beginDrain(context);
			reply.tryEmitEmpty();
			assertThat(result).isCompletedWithValue("ran");
		});
	}

	private static TermWork workOf(ApplicationContext context, String key) {
		return context.getBean(ShardsFeature.class).workOf(key);
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			Both | both a fixed key and a key expression
			Unparsable | cannot be parsed
			Misspelt | names #tenent, which is no parameter
			NotOnEveryMethod | names #tenant, which is no parameter
			WithoutHash | has no tenant to read
			ExpressionAsValue | would be taken as it is written
			Placeholder | would be taken as it is written
			OnTheLeadersSchedule | may not own the key's shard
			AsyncHandler | answered before its key is known
			""")
	void aKeyThatCannotWorkStopsStartupEvenOnALazyBean(String type, String reason) throws ClassNotFoundException {
		Class<?> bad = Class.forName(getClass().getName() + "$" + type);
		Sharded.context()
			.withInitializer((context) -> ((GenericApplicationContext) context).registerBean("bad", bad,
					(bean) -> bean.setLazyInit(true)))
			.run((context) -> assertThat(context).getFailure()
				.hasStackTraceContaining("of the bean 'bad'")
				.hasStackTraceContaining(reason));
	}

	record Order(Object tenant) {
	}

	static class Tenants {

		@LeaderOnly(key = "#tenant")
		Object plain(Object tenant, Supplier<?> work) {
			return work.get();
		}

		@LeaderOnly(key = "#order.tenant")
		Optional<String> optional(Order order) {
			return Optional.of("ran");
		}

		@LeaderOnly(key = "#p0")
		CompletableFuture<String> future(String tenant, CompletableFuture<String> work) {
			return work;
		}

		@LeaderOnly(key = "#root.args[0]")
		Mono<String> mono(String tenant) {
			return Mono.just("ran");
		}

		@LeaderOnly(key = "@tenants.keyOf(#a0)")
		String byBean(String tenant) {
			return "ran";
		}

		@LeaderOnly(key = "'t-' + #tenant")
		void joined(Object tenant) {
		}

		@LeaderOnly
		Mono<String> ofLeader(Mono<String> work) {
			return work;
		}

		@LeaderOnly(key = "#tenant")
		Mono<String> ofKey(String tenant, Mono<String> work) {
			return work;
		}

		public String keyOf(String tenant) {
			return tenant;
		}

	}

	@LeaderOnly
	@Retention(RetentionPolicy.RUNTIME)
	@interface PerTenant {

		@AliasFor(annotation = LeaderOnly.class, attribute = "key")
		String value() default "#tenant";

	}

	@LeaderOnly("billing")
	static class Billing {

		String ofClass() {
			return "ran";
		}

		@LeaderOnly
		String ofLeader() {
			return "ran";
		}

		@PerTenant
		String composed(String tenant) {
			return "ran";
		}

	}

	public interface Syncer {

		@LeaderOnly(key = "#tenant")
		String sync(String tenant);

	}

	static class Renamed implements Syncer {

		@Override
		public String sync(String id) {
			return "ran";
		}

	}

	static class Both {

		@LeaderOnly(value = "billing", key = "#tenant")
		void run(String tenant) {
		}

	}

	static class Unparsable {

		@LeaderOnly(key = "#tenant +")
		void run(String tenant) {
		}

	}

	static class Misspelt {

		@LeaderOnly(key = "'t-' + #tenent")
		void run(String tenant) {
		}

	}

	@PerTenant
	static class NotOnEveryMethod {

		void run() {
		}

	}

	static class WithoutHash {

		@LeaderOnly(key = "tenant.id")
		void run(String tenant) {
		}

	}

	static class ExpressionAsValue {

		@LeaderOnly("#tenant")
		void run(String tenant) {
		}

	}

	static class Placeholder {

		@LeaderOnly("${app.key}")
		void run() {
		}

	}

	@LeaderOnly("billing")
	static class OnTheLeadersSchedule {

		@LeaderScheduled(fixedDelay = "1h")
		void run() {
		}

	}

	@RestController
	static class AsyncHandler {

		@Async
		@PerTenant
		@PostMapping
		void run(String tenant) {
		}

	}

}
