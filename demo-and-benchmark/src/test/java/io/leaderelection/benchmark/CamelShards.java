package io.leaderelection.benchmark;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

import io.leaderelection.harness.Application;
import io.leaderelection.harness.Arena;
import io.leaderelection.harness.Footprint;
import io.leaderelection.harness.PodObjects;
import io.leaderelection.harness.Replica;
import io.leaderelection.harness.ShardLedger.Span;
import io.leaderelection.harness.Waits;
import io.leaderelection.shardrecorder.ShardRecorder;

/**
 * The same measures of Camel, which keeps the machine too busy to share it. Its members
 * are the Ready pods, so this class does what a kubelet would, without a kubelet's delay.
 */
final class CamelShards {

	private static final int SHARDS = Size.isSmallest() ? 6 : 64;

	private final Application application = Application
		.peer("io.leaderelection.peers.camel.CamelPeer", "camel-pom.xml", ShardRecorder.class)
		.with(Integer.toString(SHARDS));

	private final Arena arena = new Arena();

	private CamelShards() {
		this.arena.allow("coordination.k8s.io", "leases", "get", "create", "update", "patch");
		this.arena.allow("", "pods", "list");
	}

	static void measure() {
		CamelShards camel = new CamelShards();
		try {
			camel.run();
		}
		finally {
			camel.arena.stop();
		}
	}

	private void run() {
		List.of(launch(), launch()).forEach(this::admit);
		this.arena.awaitEven(SHARDS);
		List<Double> joins = new ArrayList<>(List.of(join()));
		measureLoad();
		List<Double> leaves = new ArrayList<>();
		for (int run = 0; run < Size.runs(2); run++) {
			leaves.add(remove(Replica::terminate));
			joins.add(join());
		}
		Samples.save("shard-join-camel", joins);
		Samples.save("shard-leave-camel", leaves);
		Samples.save("shard-crash-camel", remove(Replica::kill));
	}

	private void measureLoad() {
		Instant from = Instant.now();
		Waits.pause(Size.window().dividedBy(2));
		Samples.save("shard-threads-follower-camel", Footprint.of(this.arena.running().get(0)).threads());
		Samples
			.save("shard-requests-camel",
					Size.perMinute(2L * this.arena.server
						.requests(this.arena.namespace, from, from.plus(Size.window().dividedBy(2)))
						.size()));
	}

	private Replica launch() {
		String name = this.arena.nextName();
		PodObjects.create(this.arena, name);
		this.arena.admin.pods()
			.inNamespace(this.arena.namespace)
			.withName(name)
			.editStatus((pod) -> pod.edit().editStatus().withPhase("Running").endStatus().build());
		return this.arena.start(name, this.application, null);
	}

	/** Returns when the pod became Ready. */
	private long admit(Replica replica) {
		this.arena.shards.awaitReady(replica.name());
		PodObjects.setReady(this.arena, replica.name(), true);
		return System.nanoTime();
	}

	private double join() {
		this.arena.awaitEven(SHARDS);
		long ready = admit(launch());
		return (this.arena.awaitEven(SHARDS).since() - ready) / 1e6;
	}

	private double remove(Consumer<Replica> signal) {
		Contest.randomPhase();
		Replica replica = this.arena.running().get(0);
		List<Span> terms = this.arena.awaitEven(SHARDS).of(replica.name());
		long signalled = System.nanoTime();
		signal.accept(replica);
		this.arena.admin.pods().inNamespace(this.arena.namespace).withName(replica.name()).withGracePeriod(0).delete();
		long led = this.arena.shards.awaitSuccessors(terms);
		replica.kill();
		replica.awaitExit();
		return (led - signalled) / 1e6;
	}

}
