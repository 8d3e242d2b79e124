package io.leaderelection.autoconfigure;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;

import io.leaderelection.LeaderOnly;
import io.leaderelection.Leadership;
import io.leaderelection.NotLeaderException;
import io.leaderelection.ShardGrantedEvent;
import io.leaderelection.ShardRevokedEvent;
import io.leaderelection.ShardState;
import io.leaderelection.ShardTask;
import io.leaderelection.Shards;
import io.leaderelection.Term;
import io.leaderelection.TestLeadership;
import io.leaderelection.election.concurrent.Threads;
import io.leaderelection.election.driver.Election;
import io.leaderelection.election.scope.TaskFailure;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import reactor.core.publisher.Mono;

import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.mockito.Mockito.mock;

class ShardStateTests {

	private static final String KEY = Sharded.key(0);

	@AutoClose
	private final StubbornWork stubborn = new StubbornWork();

	/** What has happened to the shard of {@link #KEY}. */
	private final List<String> history = new CopyOnWriteArrayList<>();

	private ApplicationContextRunner with(ShardState<?> state) {
		return Sharded.context()
			.withPropertyValues(Contexts.LONG_DRAIN)
			.withBean("cache", ShardState.class, () -> state)
			.withBean(Tenants.class)
			.withInitializer(Sharded.on(ShardGrantedEvent.class, (event) -> note(event.shard(), "granted")))
			.withInitializer(Sharded.on(ShardRevokedEvent.class, (event) -> note(event.shard(), "revoked")));
	}

	private void note(int shard, String what) {
		if (shard == 0) {
			this.history.add(what);
		}
	}

	private void unload(Cache cache) {
		note(cache.shard(), cache.term().isValid() ? "unloaded" : "dropped");
	}

	private static <T> T call(ApplicationContext context, String key, Supplier<T> work) {
		return context.getBean(Tenants.class).call(key, work);
	}

	@Test
	void itIsThereOnlyInsideTheWorkOfTheKeysShard() {
		ShardState<Cache> state = ShardState.of(Cache::new, this::unload);
		assertThatIllegalStateException().isThrownBy(() -> state.get(KEY)).withMessageContaining("singleton bean");
		with(state).run((context) -> {
			Cache first = call(context, KEY, () -> state.get(KEY));
			assertThat(first.shard()).isZero();
			assertThat(context.getBean(Tenants.class).later(KEY, () -> state.get(KEY)).block()).isSameAs(first);
			CompletableFuture<Cache> ofTask = new CompletableFuture<>();
			context.getBean(Shards.class).run(KEY, (term) -> ofTask.complete(state.get(KEY)));
			assertThat(ofTask).succeedsWithin(Duration.ofSeconds(Contexts.PATIENCE_SECONDS)).isSameAs(first);
			assertThatExceptionOfType(NotLeaderException.class).isThrownBy(() -> state.get(KEY))
				.satisfies((refusal) -> assertThat(refusal.key()).contains(KEY));
			assertThatExceptionOfType(NotLeaderException.class)
				.isThrownBy(() -> call(context, Sharded.key(1), () -> state.get(KEY)))
				.matches(NotLeaderException::workStarted);

			context.getBean(TestLeadership.class).revoke(KEY);
			assertThat(this.history).containsExactly("granted", "revoked", "unloaded");
			context.getBean(TestLeadership.class).grant(KEY);
			assertThat(call(context, KEY, () -> state.get(KEY)).term().fencingToken())
				.isGreaterThan(first.term().fencingToken());
		});
		assertThat(this.history).containsExactly("granted", "revoked", "unloaded", "granted", "revoked", "unloaded");
	}

	@Test
	void whileItLoadsNothingOfThatShardStarts() {
		AtomicBoolean slow = new AtomicBoolean();
		with(ShardState.of((shard, term) -> slow.get() ? this.stubborn.run() : "", (state) -> {
		})).withBean(ShardTask.class, () -> (shard, term) -> note(shard, "task")).run((context) -> {
			Shards shards = context.getBean(Shards.class);
			Contexts.await().until(() -> this.history.contains("task"));
			context.getBean(TestLeadership.class).revoke(KEY);
			this.history.clear();
			slow.set(true);
			CompletableFuture<Void> granted = CompletableFuture
				.runAsync(() -> context.getBean(TestLeadership.class).grant(KEY), Threads.parallel("test"));
			this.stubborn.awaitStart();
			shards.run(KEY, (term) -> note(0, "keyed task"));
			assertThat(call(context, KEY, () -> "cold")).isNull();
			assertThat(shards.leadershipOf(KEY).isLeader()).isFalse();
			assertThat(shards.owned()).containsExactly(1, 2, 3);
			assertThat(call(context, Sharded.key(1), () -> "served")).isEqualTo("served");
			assertThat(granted).isNotDone();
			assertThat(this.history).isEmpty();

			this.stubborn.finish();
			granted.join();
			assertThat(call(context, KEY, () -> "warm")).isEqualTo("warm");
			Contexts.await()
				.untilAsserted(() -> assertThat(this.history).containsOnly("granted", "task", "keyed task"));
		});
	}

	@Test
	void itOutlastsTheLastCallAndIsUnloadedInTheTermWhateverAnotherUnloaderThrows() {
		AtomicReference<ApplicationContext> started = new AtomicReference<>();
		ShardState<Cache> state = ShardState.of(Cache::new, (cache) -> note(cache.shard(),
				call(started.get(), Sharded.key(cache.shard()), () -> "flushed by a guarded call")));
		with(state).withBean("second", ShardState.class, () -> ShardState.of(Cache::new, (cache) -> {
			boolean first = !this.history.contains("unloaded");
			unload(cache);
			if (first) {
				throw new IllegalStateException("The database is down");
			}
			throw new NoClassDefFoundError("An error, which is not tried again");
		})).run((context) -> {
			started.set(context);
			CompletableFuture<Cache> late = CompletableFuture.supplyAsync(() -> call(context, KEY, () -> {
				this.stubborn.run();
				note(0, "call ends");
				return state.get(KEY);
			}), Threads.parallel("test"));
			this.stubborn.awaitStart();
			context.getBean(Shards.class).leadershipOf(KEY).stepDown();
			Contexts.await().until(() -> this.history.contains("revoked"));
			this.stubborn.finish();
			Contexts.await().until(() -> !late.join().term().isValid());
			assertThat(this.history).startsWith("granted", "revoked", "call ends", "unloaded", "unloaded",
					"flushed by a guarded call");
		});
	}

	@ParameterizedTest
	@CsvSource({ "throws, The database is down", "hangs, not loaded within its timeout",
			"ignores its interrupt, ignores the interrupt" })
	void aLoadThatFailsIsAFailedTaskOfThatShardAlone(String trouble, String error) {
		AtomicBoolean troubled = new AtomicBoolean(true);
		with(ShardState.of((shard, term) -> {
			if (shard == 0 && troubled.get()) {
				switch (trouble) {
					case "throws" -> throw new IllegalStateException("The database is down");
					case "hangs" -> new CountDownLatch(1).await();
					default -> this.stubborn.run();
				}
			}
			return new Cache(shard, term);
		}, this::unload).timeout(Duration.ofMillis(200))).run((context) -> {
			Election election = context.getBean(Election.class);
			Shards shards = context.getBean(Shards.class);
			Contexts.await().until(() -> shards.owned().size() == 3 && election.failingTasks().size() == 1);
			TaskFailure failure = election.failingTasks().get(0);
			assertThat(failure.task()).hasToString("cache of shard 0");
			assertThat(failure.error()).contains(error);
			assertThat(shards.owned()).containsExactly(1, 2, 3);
			assertThat(this.history).isEmpty();

			troubled.set(false);
			this.stubborn.finish();
			Contexts.await().until(() -> shards.owned().size() == 4 && election.failingTasks().isEmpty());
		});
		assertThat(this.history).endsWith("unloaded").containsOnlyOnce("unloaded");
	}

	@Test
	void aTestCanMoveAShardThatNeverLoads() {
		with(ShardState.<Cache>of((shard, term) -> {
			note(shard, "fails");
			throw new IllegalStateException("The database is down");
		}, this::unload)).withPropertyValues("leader-election.retry-period=8s").run((context) -> {
			context.getBean(TestLeadership.class).revoke(KEY);
			this.history.clear();
			context.getBean(TestLeadership.class).grant(KEY);
		});
		assertThat(this.history).containsOnly("fails");
	}

	@Test
	void afterTheDrainTimeoutItIsStillSaved() {
		AtomicReference<ApplicationContext> application = new AtomicReference<>();
		ShardState<Cache> state = ShardState.of(Cache::new, (cache) -> {
			if (cache.shard() == 0) {
				// With all that an unloader may use, and nothing interrupted.
				FutureTask<Term> save = new FutureTask<>(() -> {
					Thread.sleep(20);
					return call(application.get(), KEY,
							() -> application.get().getBean(Shards.class).leadershipOf(KEY).termOfCall().orElseThrow());
				});
				cache.term().executor(Threads.parallel("test")).execute(save);
				note(0, save.get().isValid() ? "saved" : "refused");
			}
			unload(cache);
		});
		with(state).withPropertyValues("leader-election.drain-timeout=200ms").run((context) -> {
			application.set(context.getSourceApplicationContext());
			Term ofWork = context.getBean(Shards.class).leadershipOf(KEY).currentTerm().orElseThrow();
			ofWork.executor(Threads.parallel("test")).execute(this.stubborn::run);
			this.stubborn.awaitStart();
			context.getBean(Shards.class).leadershipOf(KEY).stepDown();
			this.stubborn.awaitInterrupt();
			assertThat(ofWork.isValid()).isFalse();
			this.stubborn.finish();
			Contexts.await().until(() -> this.history.size() >= 4);
			assertThat(this.history).startsWith("granted", "revoked", "saved", "unloaded");
		});
	}

	@Test
	void soItIsInAShutdown() {
		with(ShardState.of(Cache::new, this::unload)).withPropertyValues("leader-election.drain-timeout=200ms")
			.run((context) -> {
				Term term = context.getBean(Shards.class).leadershipOf(KEY).currentTerm().orElseThrow();
				CountDownLatch started = new CountDownLatch(1);
				term.executor(Threads.parallel("test")).execute(new FutureTask<>(() -> {
					started.countDown();
					return new CountDownLatch(1).await(1, TimeUnit.DAYS);
				}));
				started.await();
			});
		assertThat(this.history).containsExactly("granted", "revoked", "unloaded");
	}

	@Test
	void aTaskOfTheTermsExecutorHasTheStateAndTheTerm() {
		ShardState<Cache> state = ShardState.of(Cache::new, this::unload);
		with(state).run((context) -> {
			Leadership owner = context.getBean(Shards.class).leadershipOf(KEY);
			CompletableFuture<Term> ofTask = new CompletableFuture<>();
			context.getBean(Shards.class).run(KEY, ofTask::complete);
			for (Term term : List.of(owner.currentTerm().orElseThrow(), ofTask.join())) {
				Executor executor = term.executor(Threads.parallel("test"));
				assertThat(CompletableFuture.supplyAsync(() -> state.get(KEY).shard(), executor).join()).isZero();
				assertThat(CompletableFuture.supplyAsync(owner::termOfCall, executor).join()).contains(term);
			}
		});
	}

	@Test
	void aMockHoldsNoWorkBack() {
		with(mock()).run((context) -> assertThat(call(context, KEY, () -> "ran")).isEqualTo("ran"));
	}

	@Test
	void withShardsOffItStopsStartup() {
		Contexts.off()
			.withBean("cache", ShardState.class, () -> ShardState.of(Cache::new, this::unload))
			.run((context) -> assertThat(context).getFailure()
				.hasStackTraceContaining("which turns shards off, but the bean 'cache' is a ShardState"));
	}

	@ParameterizedTest
	@CsvSource({ "PT0S", "PT-1S", "P2D" })
	void aTimeoutHasLimits(Duration timeout) {
		assertThatIllegalArgumentException().isThrownBy(() -> ShardState.of(Cache::new, this::unload).timeout(timeout));
	}

	record Cache(int shard, Term term) {
	}

	static class Tenants {

		@LeaderOnly(key = "#p0")
		<T> T call(String tenant, Supplier<T> work) {
			return work.get();
		}

		@LeaderOnly(key = "#p0")
		<T> Mono<T> later(String tenant, Supplier<T> work) {
			return Mono.delay(Duration.ofMillis(1)).map((tick) -> work.get());
		}

	}

}
