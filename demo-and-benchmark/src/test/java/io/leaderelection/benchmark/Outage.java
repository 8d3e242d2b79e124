package io.leaderelection.benchmark;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;

import io.leaderelection.harness.Ledger;
import io.leaderelection.harness.Node;
import io.leaderelection.harness.PodView;
import io.leaderelection.harness.Release;
import io.leaderelection.harness.ShardLedger.Spread;
import io.leaderelection.harness.ShardedRelease;
import io.leaderelection.harness.Waits;
import io.leaderelection.shardrecorder.RecordedShardsAndJob;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Stops the real cluster's API server under a long Lease, fails if that stops any work,
 * and then compares failovers with those at the default timings.
 */
final class Outage {

	private static final Duration LENGTH = Duration.ofSeconds(100);

	private static final int SHARDS = 8;

	/** Marks each connection of a pod to the API server that is in use, and drops it. */
	private static final String CUT = """
			add table ip faults
			add chain ip faults mark_in { type filter hook input priority -1; }
			add rule ip faults mark_in ip saddr 10.244.0.0/16 tcp dport 6443 ct mark set 1
			add chain ip faults mark_out { type filter hook output priority -1; }
			add rule ip faults mark_out ip daddr 10.244.0.0/16 tcp sport 6443 ct mark set 1
			add chain ip faults drop_in { type filter hook input priority 0; }
			add rule ip faults drop_in ct mark 1 drop
			add chain ip faults drop_out { type filter hook output priority 0; }
			add rule ip faults drop_out ct mark 1 drop
			""";

	private static final String PASS_NEW_CONNECTIONS = "flush chain ip faults mark_in; flush chain ip faults mark_out";

	private final Release release;

	private final ShardedRelease sharded;

	private Outage(Release release) {
		this.release = release;
		this.sharded = new ShardedRelease(release, SHARDS, RecordedShardsAndJob.class);
	}

	static void measure() {
		try (Release release = new Release()) {
			Outage outage = new Outage(release);
			outage.sharded.helm("--wait",
					"leaderElection.leaseDuration=150,leaderElection.renewDeadline=120,leaderElection.onLost=recover");
			outage.rideOut();
			outage.failOver("long");
		}
		try (Release release = new Release()) {
			Outage usual = new Outage(release);
			usual.sharded.helm("--wait");
			usual.failOver("usual");
		}
	}

	private void rideOut() {
		List<PodView> pods = this.release.awaitPods(3, PodView::isReady);
		this.sharded.awaitEven(pods);
		Waits.pause(Duration.ofSeconds(3));
		int terms = this.sharded.ledger.spans().size();
		long ticks = ticks();
		Node node = this.release.node;
		String server = node.run("pgrep", "-x", "kube-apiserver").strip();
		String restarter = node.run("ps", "-o", "ppid=", "-p", server).strip();
		node.run("nft", CUT);
		node.signal(restarter, "STOP");
		node.signal(server, "KILL");
		Waits.pause(LENGTH.minusSeconds(5));
		node.signal(restarter, "CONT");
		Waits.pause(Duration.ofSeconds(5));
		Release.await("the API server")
			.ignoreExceptionsInstanceOf(AssertionError.class)
			.until(() -> this.release.kubectl("get", "--raw", "/readyz").strip().equals("ok"));
		assertThat(ticks() - ticks).as("runs of the job in the outage").isGreaterThanOrEqualTo(LENGTH.toSeconds() - 2);

		Set<String> stale = renewalTimes();
		long back = node.runAndTellStart("nft", PASS_NEW_CONNECTIONS);
		Waits.await("every Lease's renewal").until(() -> Collections.disjoint(renewalTimes(), stale));
		Samples.save("outage-resume", (System.nanoTime() - back) / 1e6);

		Waits.pause(Duration.ofSeconds(10));
		assertThat(this.release.ledger.reigns()).as("the leader's terms")
			.singleElement()
			.returns(null, Ledger.Reign::reason);
		assertThat(this.sharded.ledger.spans()).as("the shards' terms")
			.hasSize(terms)
			.filteredOn((term) -> !term.ended())
			.hasSize(SHARDS);
		assertThat(this.release.pods()).hasSize(3).allMatch((pod) -> pod.restarts() == 0);
	}

	private long ticks() {
		return this.release.logs().lines().filter((line) -> line.contains(RecordedShardsAndJob.TICK)).count();
	}

	/** Of the Leases that are held. */
	private Set<String> renewalTimes() {
		return this.release.get("leases")
			.path("items")
			.valueStream()
			.map((lease) -> lease.path("spec"))
			.filter((spec) -> !spec.path("holderIdentity").asText().isEmpty())
			.map((spec) -> spec.path("renewTime").asText())
			.collect(Collectors.toSet());
	}

	/** Each time is until the leader and all of its shards have successors. */
	private void failOver(String name) {
		List<Double> handovers = new ArrayList<>();
		List<Double> shutdowns = new ArrayList<>();
		List<Double> crashes = new ArrayList<>();
		for (int run = 0; run < 2 * Size.runs(3); run++) {
			Spread before = this.sharded.awaitEven(this.release.awaitPods(3, PodView::isReady));
			PodView leader = this.release.watchedLeader();
			int terms = this.release.ledger.reigns().size();
			boolean graceful = run % 2 == 0;
			String pid = this.release.node.pid(leader.containerId("app"));
			long signalled = this.release.node.signal(pid, graceful ? "TERM" : "KILL");
			if (graceful) {
				this.release.node.run("tail", "--pid", pid, "--sleep-interval", "0.02", "--follow", "/dev/null");
				shutdowns.add((System.nanoTime() - signalled) / 1e6);
			}
			long led = Math.max(this.sharded.ledger.awaitSuccessors(before.of(leader.name())),
					this.release.ledger.awaitReign(terms + 1).start());
			(graceful ? handovers : crashes).add((led - signalled) / 1e6);
			// A new pod, because a second restart would be delayed.
			this.release.kubectl("delete", "pod", leader.name(), "--force", "--grace-period=0");
		}
		this.sharded.ledger.assertNoOverlap();
		Samples.save("outage-handover-" + name, handovers);
		Samples.save("outage-shutdown-" + name, shutdowns);
		Samples.save("outage-crash-" + name, crashes);
	}

	static String markdown() {
		Table table = new Table("With a long Lease, ms", "150s / 120s / 2s, after an outage", "15s / 10s / 2s");
		table.row("From the API server's return until every Lease is renewed", Table.median("outage-resume"), "");
		for (String what : List.of("Handover", "Shutdown", "Crash")) {
			String samples = "outage-" + what.toLowerCase(Locale.ROOT);
			table.row(what, Table.spread(samples + "-long"), Table.spread(samples + "-usual"));
		}
		return table.toString();
	}

}
