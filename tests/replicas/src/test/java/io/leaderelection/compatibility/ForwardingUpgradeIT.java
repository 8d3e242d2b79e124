package io.leaderelection.compatibility;

import java.net.http.HttpResponse;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

import io.leaderelection.harness.ArenaSuite;
import io.leaderelection.harness.Replica;
import io.leaderelection.harness.Waits;
import io.leaderelection.shardrecorder.RecordedShardWork;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * The last release and this build pass requests to each other, also while shards move.
 */
@Tag("slow")
class ForwardingUpgradeIT extends ArenaSuite {

	private static final int SHARDS = 6;

	private static final int TENANTS = 24;

	@Test
	void eachServesTheOthersRequestsThroughARollout() {
		this.arena.allowShards();
		Replica old = start(Build.of(Version.LAST));
		Replica updated = start(Build.current());
		this.arena.awaitEven(SHARDS);
		for (int tenant = 0; tenant < TENANTS; tenant++) {
			// One cart has both items, so one replica has served both requests.
			assertThat(add(old, "first" + tenant)).hasSize(1);
			assertThat(add(updated, "first" + tenant)).hasSize(2);
		}

		AtomicBoolean done = new AtomicBoolean();
		AtomicInteger writes = new AtomicInteger();
		CompletableFuture<Void> client = CompletableFuture.runAsync(() -> {
			while (!done.get()) {
				assertThat(add(updated, "new" + writes.incrementAndGet())).hasSize(1);
			}
		}, (task) -> new Thread(task).start());
		start(Build.current());
		this.arena.awaitEven(SHARDS);
		old.terminate();
		old.awaitExit();
		this.arena.awaitEven(SHARDS);
		int before = writes.get();
		Waits.await("writes after the rollout").until(() -> client.isDone() || writes.get() > before + TENANTS);
		done.set(true);
		client.join();
	}

	private Replica start(Build build) {
		return this.arena.start(OldProgram.of(Version.LAST, build)
			.withSource(RecordedShardWork.class)
			.with("--jobs.keyed=true", "--leader-election.shards=" + SHARDS,
					"--leader-election.forwarding.enabled=true", "--leader-election.forwarding.wait=30s"));
	}

	private static List<String> add(Replica replica, String tenant) {
		HttpResponse<String> answer = replica.send("POST", "/carts/" + tenant);
		assertThat(answer.statusCode()).as("%s through %s", tenant, replica.name()).isEqualTo(200);
		// A cart is a whole shard's.
		return Stream.of(answer.body().split("\"")).filter(tenant::equals).toList();
	}

}
