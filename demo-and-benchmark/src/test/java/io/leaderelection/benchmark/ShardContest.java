package io.leaderelection.benchmark;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;

import com.fasterxml.jackson.databind.JsonNode;
import io.leaderelection.harness.Application;
import io.leaderelection.harness.Arena;
import io.leaderelection.harness.FaultProxy;
import io.leaderelection.harness.Ledger;
import io.leaderelection.harness.Replica;
import io.leaderelection.harness.ShardLedger.Span;
import io.leaderelection.harness.ShardLedger.Spread;
import io.leaderelection.harness.Waits;
import io.leaderelection.shardrecorder.NoShardState;
import io.leaderelection.shardrecorder.RecordedShardEvents;

/**
 * Replicas of the sample that share some shards, at 15s / 10s / 2s.
 */
final class ShardContest implements AutoCloseable {

	final Arena arena = new Arena();

	final int shards;

	private final Application application;

	ShardContest(int shards) {
		this(shards, RecordedShardEvents.class, NoShardState.class);
	}

	private ShardContest(int shards, Class<?>... sources) {
		this.shards = shards;
		this.application = Application.sample()
			.withSource(sources)
			.withJvmOptions(Contender.QUIET)
			.with("--leader-election.shards=" + shards, "--leader-election.forwarding.enabled=false");
		this.arena.allowShards();
		this.arena.allow("", "events", "create");
	}

	/** Each shard loads the sample's state, which takes next to no time. */
	static ShardContest withState(int shards) {
		return new ShardContest(shards, RecordedShardEvents.class);
	}

	Replica start(FaultProxy proxy) {
		return this.arena.start(this.arena.nextName(), this.application, proxy);
	}

	ShardContest fill(int size) {
		while (this.arena.running().size() < size) {
			start(null);
			// A crowd of starting JVMs would starve the owners.
			if (this.arena.running().size() % 3 == 0) {
				this.arena.running().forEach(Replica::awaitRole);
			}
		}
		this.arena.awaitEven(this.shards);
		return this;
	}

	/** Starts one more replica, and times it until the spread is even. */
	Join join() {
		Instant launched = Instant.now();
		Replica joiner = start(null);
		long ready = this.arena.shards.awaitReady(joiner.name());
		long even = this.arena.awaitEven(this.shards).since();
		// The others only write, while all is well.
		Instant firstRequest = this.arena.server.requests(this.arena.namespace, launched, Instant.now())
			.stream()
			.filter((request) -> request.path("verb").asText().equals("list"))
			.map(ShardContest::arrival)
			.min(Instant::compareTo)
			.orElseThrow();
		return new Join((even - ready) / 1e6,
				(Duration.between(firstRequest, Instant.now()).toNanos() - (System.nanoTime() - even)) / 1e6);
	}

	private static Instant arrival(JsonNode request) {
		return Instant.parse(request.path("requestReceivedTimestamp").asText());
	}

	Replica leader() {
		List<Ledger.Reign> reigns = this.arena.ledger.reigns();
		return this.arena.replica(reigns.get(reigns.size() - 1).name());
	}

	Replica follower() {
		return this.arena.others(leader()).get(0);
	}

	/**
	 * Signals a replica, and returns a way to wait until all its shards are led again.
	 */
	DoubleSupplier stop(Replica replica, Consumer<Replica> signal) {
		Spread before = this.arena.awaitEven(this.shards);
		List<Span> terms = before.of(replica.name());
		long signalled = System.nanoTime();
		signal.accept(replica);
		return () -> {
			long led = this.arena.shards.awaitSuccessors(terms);
			replica.awaitExit();
			return (led - signalled) / 1e6;
		};
	}

	static void settle() {
		Waits.pause(Duration.ofSeconds(1));
		Contest.randomPhase();
	}

	@Override
	public void close() {
		this.arena.close();
	}

	/** Milliseconds until the spread is even, from two moments of the joiner's start. */
	record Join(double sinceReady, double sinceFirstRequest) {
	}

}
