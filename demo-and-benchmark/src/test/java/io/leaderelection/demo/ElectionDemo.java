package io.leaderelection.demo;

import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;

import io.leaderelection.harness.Application;
import io.leaderelection.harness.Ledger;
import io.leaderelection.harness.Replica;

/**
 * Three replicas of the sample, a graceful stop, and a crash whose missed run is made up.
 */
final class ElectionDemo {

	private final Stage stage;

	ElectionDemo(Stage stage) {
		this.stage = stage;
	}

	void run() {
		System.out.println("Starting three replicas on the Lease " + this.stage.lease() + " (15s / 10s / 2s)");
		List<Replica> replicas = Stream.of("alpha", "bravo", "charlie")
			.map((name) -> this.stage.start(name, Application.sample()))
			.toList();
		replicas.forEach(Replica::awaitRole);
		show();
		failOver(1, "Stopping %s gracefully (SIGTERM)", Replica::terminate);
		failOver(2, "Killing %s (SIGKILL); with no kubelet to confirm it, the Lease must expire", Replica::kill);
		showCatchUp(this.stage.replica(this.stage.ledger.awaitReign(3).name()));
		this.stage.ledger.assertNoOverlap();
		System.out.println("\nNo two replicas worked at once.");
	}

	private void failOver(int term, String announcement, Consumer<Replica> stop) {
		String leaderName = this.stage.ledger.awaitReign(term).name();
		Replica leader = this.stage.replica(leaderName);
		System.out.println("\n" + announcement.formatted(leaderName));
		long signalled = System.nanoTime();
		stop.accept(leader);
		Ledger.Reign next = this.stage.ledger.awaitReign(term + 1);
		System.out.printf("%s leads %d ms after the signal%n", next.name(),
				TimeUnit.NANOSECONDS.toMillis(next.start() - signalled));
		leader.awaitExit();
		show();
	}

	private void showCatchUp(Replica successor) {
		successor.awaitOutput("Rotated the credential");
		System.out.println("\nThe credential is rotated every 10 s, so a run fell due while nobody led. "
				+ successor.name() + " logs:");
		successor.output()
			.lines()
			.filter((line) -> line.contains("Job rotation") || line.contains("Rotated"))
			.limit(2)
			.forEach((line) -> System.out.println("  " + line.substring(line.indexOf(" : ") + 3)));
	}

	private void show() {
		long token = this.stage.ledger.awaitWork().token();
		for (Replica replica : this.stage.running()) {
			String[] probes = replica.probes().split(" ");
			System.out.printf("  %-8s liveness %s  readiness %s  %s%n", replica.name(), probes[0], probes[1],
					replica.get("/leader").path("leading").asBoolean() ? "LEADER, fencing token " + token : "follower");
		}
	}

}
