package io.leaderelection.demo;

import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

import io.leaderelection.harness.Application;
import io.leaderelection.harness.Arena;
import io.leaderelection.harness.Replica;
import io.leaderelection.harness.ShardLedger.Span;
import io.leaderelection.harness.ShardLedger.Spread;
import io.leaderelection.shardrecorder.RecordedShardWork;

/**
 * Draws who leads which shard as replicas join, stop and crash.
 */
final class ShardDemo {

	private static final int SHARDS = 24;

	private final Stage stage;

	private final Traffic traffic = new Traffic();

	private long drawnAt = System.nanoTime();

	ShardDemo(Stage stage) {
		this.stage = stage;
	}

	void run() {
		System.out.println("Spreading " + SHARDS + " shards under the Lease " + this.stage.lease() + " (6s / 4s / 1s)");
		System.out.println("Each column is a shard: # has just come to that replica, and o has not been disturbed.");
		System.out.println("Meanwhile, a client that never retries sends each tenant's orders to any replica.");
		Application sample = Application.sample()
			.withSource(RecordedShardWork.class)
			.with(Arena.QUICK)
			.with("--leader-election.shards=" + SHARDS, "--leader-election.forwarding.wait=20s");
		for (String name : List.of("alpha", "bravo", "charlie")) {
			System.out.println("\n" + name + " joins");
			Replica replica = this.stage.start(name, sample);
			replica.awaitRole();
			this.traffic.add(replica);
			draw(awaitEven());
		}
		remove("bravo", "Stopping bravo gracefully (SIGTERM); its shards move as their work ends", Replica::terminate);
		remove("alpha", "Killing alpha (SIGKILL); with no kubelet to confirm it, its Leases must expire",
				Replica::kill);
		this.stage.shards.assertNoOverlap();
		System.out.println("\nNo key was worked on by two replicas at once, and every key's fencing token grew.");
	}

	private void remove(String name, String announcement, Consumer<Replica> signal) {
		System.out.println("\n" + announcement);
		List<Span> terms = awaitEven().of(name);
		this.traffic.remove(name);
		long signalled = System.nanoTime();
		signal.accept(this.stage.replica(name));
		long led = this.stage.shards.awaitSuccessors(terms);
		this.stage.replica(name).awaitExit();
		draw(awaitEven());
		System.out.printf("  All are led %d ms after the signal%n", TimeUnit.NANOSECONDS.toMillis(led - signalled));
	}

	private Spread awaitEven() {
		return this.stage.shards.awaitEven(SHARDS, this.stage.running().stream().map(Replica::name).toList());
	}

	private void draw(Spread spread) {
		String leader = this.stage.ledger.awaitWork().name();
		spread.names().stream().sorted().forEach((name) -> {
			String row = IntStream.range(0, SHARDS)
				.mapToObj((shard) -> mark(spread.terms().get(shard), name))
				.collect(Collectors.joining());
			System.out.printf("  %-8s %s %2d%s%n", name, row, spread.of(name).size(),
					name.equals(leader) ? "  leader" : "");
		});
		System.out.println("  " + this.traffic.report());
		this.drawnAt = spread.since();
	}

	private String mark(Span term, String name) {
		if (!term.name().equals(name)) {
			return ".";
		}
		return (term.start() > this.drawnAt) ? "#" : "o";
	}

}
