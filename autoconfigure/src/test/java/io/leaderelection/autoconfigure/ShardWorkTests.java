package io.leaderelection.autoconfigure;

import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

import io.leaderelection.Leadership;
import io.leaderelection.LeadershipRevokedEvent.Reason;
import io.leaderelection.ShardGrantedEvent;
import io.leaderelection.ShardRevokedEvent;
import io.leaderelection.ShardTask;
import io.leaderelection.Shards;
import io.leaderelection.Term;
import io.leaderelection.TestLeadership;
import io.leaderelection.election.concurrent.Threads;
import io.leaderelection.election.driver.Election;
import io.leaderelection.election.scope.TermWork;
import io.leaderelection.shards.ShardsFeature;
import io.leaderelection.shards.driver.Sharding;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.util.function.ThrowingConsumer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

class ShardWorkTests {

	@AutoClose
	private final StubbornWork stubborn = new StubbornWork();

	/** The terms of the runs so far, by shard. */
	private final List<List<Term>> runs = Stream.<List<Term>>generate(CopyOnWriteArrayList::new).limit(4).toList();

	private final Set<Integer> running = ConcurrentHashMap.newKeySet();

	private final List<ShardRevokedEvent> revocations = new CopyOnWriteArrayList<>();

	private ApplicationContextRunner withTask(ShardTask task) {
		return Sharded.context()
			.withInitializer(Sharded.on(ShardRevokedEvent.class, this.revocations::add))
			.withBean(ShardTask.class, () -> (shard, term) -> {
				this.running.add(shard);
				this.runs.get(shard).add(term);
				try {
					task.run(shard, term);
				}
				finally {
					this.running.remove(shard);
				}
			});
	}

	private static void idle(int shard, Term term) throws InterruptedException {
		new CountDownLatch(1).await();
	}

	@Test
	void theWorkOfAShardThatHasMovedIsNotKept() {
		withTask(ShardWorkTests::idle).run((context) -> {
			String key = Sharded.key(1);
			WeakReference<TermWork> work = new WeakReference<>(context.getBean(ShardsFeature.class).workOf(key));
			Contexts.await().until(() -> this.running.contains(1));
			assertThat(work.get()).isNotNull();
			context.getBean(TestLeadership.class).revoke(key);
			Contexts.await().until(() -> {
				System.gc();
				return work.get() == null;
			});
		});
	}

	private void awaitRuns(Integer... byShard) {
		Contexts.await().untilAsserted(() -> assertThat(this.runs).extracting(List::size).containsExactly(byShard));
	}

	@Test
	void aTaskRunsOncePerShardAndATestMovesOne() {
		withTask(ShardWorkTests::idle).run((context) -> {
			TestLeadership election = context.getBean(TestLeadership.class);
			Shards shards = context.getBean(Shards.class);
			awaitRuns(1, 1, 1, 1);
			election.lose();
			election.revoke(Sharded.key(2));
			election.revoke(Sharded.key(2));
			assertThat(this.running).containsOnly(0, 1, 3).isEqualTo(shards.owned());
			assertThat(shards.leadershipOf(Sharded.key(2)).currentLeader()).isEmpty();
			assertThat(this.revocations)
				.containsExactly(new ShardRevokedEvent(2, this.runs.get(2).get(0), Reason.STEPPED_DOWN));

			election.grant(Sharded.key(2));
			election.grant(Sharded.key(2));
			assertThat(shards.owned()).hasSize(4);
			awaitRuns(1, 1, 2, 1);
		});
	}

	@Test
	void aReplicaThatIsNoCandidateOwnsNothing() {
		withTask(ShardWorkTests::idle).withPropertyValues("leader-election.candidate=false").run((context) -> {
			TestLeadership election = context.getBean(TestLeadership.class);
			election.revoke("any");
			assertThatIllegalStateException().isThrownBy(() -> election.grant("any"))
				.withMessageContaining("candidate");
			Sharding shards = context.getBean(ShardsFeature.class).host().orElseThrow().sharding();
			Contexts.await().until(() -> shards.status().table() != null);
			assertThat(shards.status().members()).isEmpty();
			assertThat(shards.owned()).isEmpty();
		});
		Contexts.off()
			.run((context) -> assertThatIllegalStateException()
				.isThrownBy(() -> context.getBean(TestLeadership.class).revoke("any"))
				.withMessageContaining("leader-election.shards"));
	}

	@Test
	void aFailureRestartsOnlyItsTaskWhereNoOtherReplicaCouldTakeTheShard() {
		List<Long> starts = new CopyOnWriteArrayList<>();
		withTask((shard, term) -> {
			if (shard == 1 && starts.add(System.nanoTime()) && starts.size() < 3) {
				throw new IllegalStateException("The database is down");
			}
			idle(shard, term);
		}).run((context) -> {
			Contexts.await().until(() -> starts.size() == 3);
			awaitRuns(1, 3, 1, 1);
			long first = context.getBean(Election.class).settings().timings().retryPeriod();
			assertThat(starts.get(1) - starts.get(0)).isGreaterThanOrEqualTo(first);
			assertThat(starts.get(2) - starts.get(1)).isGreaterThanOrEqualTo(2 * first);
			assertThat(this.revocations).isEmpty();
			assertThat(context.getBean(Leadership.class).isLeader()).isTrue();
		});
	}

	@Test
	@Timeout(30)
	void aTaskThatAlwaysFailsAtOnceHoldsUpNeitherStartupNorATest() {
		withTask((shard, term) -> {
			throw new IllegalStateException("The database is down");
		}).withPropertyValues("leader-election.retry-period=8s").run((context) -> {
			awaitRuns(1, 1, 1, 1);
			context.getBean(TestLeadership.class).revoke(Sharded.key(0));
			context.getBean(TestLeadership.class).grant(Sharded.key(0));
			Contexts.await().until(() -> this.runs.get(0).size() == 2);
		});
	}

	@Test
	void theEventsOfAShardAlternate() {
		List<Object> events = new CopyOnWriteArrayList<>();
		Sharded.context().withInitializer(Sharded.on(ShardGrantedEvent.class, (event) -> {
			throw new IllegalStateException("A listener that fails");
		}))
			.withInitializer(Sharded.on(ShardGrantedEvent.class, events::add))
			.withInitializer(Sharded.on(ShardRevokedEvent.class, events::add))
			.run((context) -> {
				for (int round = 0; round < 10; round++) {
					Sharded.KEYS.forEach((key) -> context.getBean(Shards.class).leadershipOf(key).stepDown());
					Sharded.KEYS.forEach(context.getBean(TestLeadership.class)::revoke);
					Sharded.KEYS.forEach(context.getBean(TestLeadership.class)::grant);
				}
			});
		Map<Integer, Term> open = new HashMap<>();
		for (Object event : events) {
			if (event instanceof ShardGrantedEvent granted) {
				assertThat(open.put(granted.shard(), granted.term())).isNull();
			}
			else if (event instanceof ShardRevokedEvent revoked) {
				assertThat(open.remove(revoked.shard())).isSameAs(revoked.term());
			}
		}
		assertThat(open).isEmpty();
		assertThat(events).hasSizeGreaterThanOrEqualTo(88);
	}

	@ParameterizedTest
	@ValueSource(strings = { "task", "granted", "revoked" })
	void oneStuckShardHoldsBackNoOtherAtShutdownToo(String where) {
		BiConsumer<String, Integer> stick = (place, shard) -> {
			if (place.equals(where) && shard == 0) {
				this.stubborn.run();
			}
		};
		withTask((shard, term) -> {
			stick.accept("task", shard);
			// The stuck work has swallowed its interrupt.
			if (term.shouldContinue()) {
				idle(shard, term);
			}
		}).withPropertyValues("leader-election.drain-timeout=1m")
			.withInitializer(Sharded.on(ShardGrantedEvent.class, (event) -> stick.accept("granted", event.shard())))
			.withInitializer(Sharded.on(ShardRevokedEvent.class, (event) -> stick.accept("revoked", event.shard())))
			.run((context) -> {
				awaitRuns(1, 1, 1, 1);
				context.getBean(Shards.class).leadershipOf(Sharded.key(0)).stepDown();
				this.stubborn.awaitStart();
				context.getBean(TestLeadership.class).revoke(Sharded.key(1));
				context.getBean(TestLeadership.class).grant(Sharded.key(1));
				awaitRuns(1, 2, 1, 1);

				CompletableFuture<Void> stopped = CompletableFuture.runAsync(context::stop, Threads.parallel("test"));
				Contexts.await().until(() -> this.runs.stream().skip(1).flatMap(List::stream).noneMatch(Term::isValid));
				assertThat(this.runs.get(0).get(0).isValid()).isTrue();
				assertThat(stopped).isNotDone();
				this.stubborn.finish();
				stopped.join();
				assertThat(this.runs.get(0).get(0).isValid()).isFalse();
			});
	}

	@Test
	void shardsDrainInParallel() {
		CountDownLatch tasks = new CountDownLatch(4);
		CountDownLatch listeners = new CountDownLatch(4);
		AtomicInteger met = new AtomicInteger();
		ThrowingConsumer<CountDownLatch> meet = (others) -> {
			others.countDown();
			met.addAndGet(others.await(5, TimeUnit.SECONDS) ? 1 : 0);
		};
		withTask((shard, term) -> {
			assertThatExceptionOfType(InterruptedException.class).isThrownBy(() -> idle(shard, term));
			meet.accept(tasks);
		}).withInitializer(Sharded.on(ShardRevokedEvent.class, (event) -> meet.accept(listeners)))
			.run((context) -> awaitRuns(1, 1, 1, 1));
		assertThat(met).hasValue(8);
		assertThat(this.revocations).extracting(ShardRevokedEvent::reason).containsOnly(Reason.SHUTDOWN);
	}

	@Test
	void aTaskKnowsItsTermThroughBothViews() {
		CompletableFuture<ApplicationContext> started = new CompletableFuture<>();
		Map<Integer, List<Optional<Term>>> seen = new ConcurrentHashMap<>();
		withTask((shard, term) -> seen.put(shard,
				List.of(started.get().getBean(Leadership.class).termOfCall(),
						started.get().getBean(Shards.class).leadershipOf(Sharded.key(0)).termOfCall())))
			.run((context) -> {
				started.complete(context);
				Contexts.await().until(() -> seen.size() == 4);
				assertThat(seen.get(0)).containsOnly(Optional.of(this.runs.get(0).get(0)));
				assertThat(seen.get(1)).containsExactly(Optional.of(this.runs.get(1).get(0)), Optional.empty());
			});
	}

	@Test
	void aTaskCanCloseTheContext() {
		CompletableFuture<ConfigurableApplicationContext> started = new CompletableFuture<>();
		CompletableFuture<Set<Integer>> runningAfterClose = new CompletableFuture<>();
		withTask((shard, term) -> {
			if (shard > 0) {
				idle(shard, term);
			}
			started.get().close();
			runningAfterClose.complete(Set.copyOf(this.running));
		}).withPropertyValues("leader-election.drain-timeout=1m").run((context) -> {
			awaitRuns(1, 1, 1, 1);
			started.complete(context);
			assertThat(runningAfterClose).succeedsWithin(Duration.ofSeconds(30)).isEqualTo(Set.of(0));
			assertThat(this.revocations).hasSize(4);
		});
	}

	@Test
	void aStoppedContextOwnsNothingAndStartsAgainWithHigherTokens() {
		withTask(ShardWorkTests::idle).run((context) -> {
			Shards shards = context.getBean(Shards.class);
			Leadership kept = shards.leadershipOf(Sharded.key(0));
			AtomicInteger keyedRuns = new AtomicInteger();
			shards.run(Sharded.key(0), (term) -> keyedRuns.incrementAndGet());
			awaitRuns(1, 1, 1, 1);
			Contexts.await().until(() -> keyedRuns.get() == 1);
			context.stop();
			assertThat(shards.owned()).isEmpty();
			assertThat(this.running).isEmpty();

			context.start();
			assertThat(shards.owned()).hasSize(4);
			assertThat(kept.currentTerm().orElseThrow().fencingToken())
				.isGreaterThan(this.runs.get(0).get(0).fencingToken());
			awaitRuns(2, 2, 2, 2);
			Contexts.await().until(() -> keyedRuns.get() == 2);

			context.stop();
			TestPropertyValues.of("leader-election.shards=2").applyTo(context.getEnvironment());
			context.start();
			assertThat(shards.count()).isEqualTo(2);
			assertThat(shards.owned()).containsExactly(0, 1);
		});
	}

}
