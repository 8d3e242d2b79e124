package io.leaderelection.benchmark;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.stream.IntStream;

import io.leaderelection.harness.Application;
import io.leaderelection.harness.Arena;
import io.leaderelection.harness.Replica;
import io.leaderelection.harness.Waits;
import io.leaderelection.keyedrecorder.EmptyKeyedJob;
import io.leaderelection.keyedrecorder.RunLog;

import static io.leaderelection.benchmark.Samples.median;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * What a billing service asks of {@link KeyedJobs}: keys that are read just when they are
 * due, of which some fail, and an election that so many keys do not hold up.
 */
final class KeyedBilling {

	private static final int KEYS = 100_000;

	/** With the probe, as many as a job can have. */
	private static final int MOST = 2_000_000 - 1;

	private static final int PERIOD_SECONDS = 10;

	private static final double RETRY_PERIOD_MILLIS = 2000;

	private KeyedBilling() {
	}

	static void measure() {
		int keys = KeyedJobs.scaled(KEYS);
		for (boolean failing : List.of(false, true)) {
			try (Arena arena = KeyedJobs.start(keys, "*/" + PERIOD_SECONDS + " * * * * *", 0,
					"-Dkeyed.refresh=" + PERIOD_SECONDS, "-D" + RunLog.FAILING + "=" + failing)) {
				long first = (Instant.now().getEpochSecond() + PERIOD_SECONDS / 2) / PERIOD_SECONDS + 1;
				Samples.save("billing-starter-" + failing,
						IntStream.range(0, Size.runs(3))
							.mapToObj((i) -> KeyedJobs.awaitBurst(arena.running(), healthy(keys, failing),
									Instant.ofEpochSecond((first + i) * PERIOD_SECONDS)))
							.toList());
			}
		}
		try (DbScheduler peer = new DbScheduler()) {
			for (boolean failing : List.of(false, true)) {
				Instant due = Instant.now().plusSeconds(15).truncatedTo(ChronoUnit.SECONDS);
				peer.schedule(keys, due, failing);
				assertThat(Instant.now()).as("the end of the inserts").isBefore(due);
				Samples.save("billing-peer-" + failing,
						KeyedJobs.awaitBurst(peer.replicas, healthy(keys, failing), due));
			}
		}
	}

	private static int healthy(int keys, boolean failing) {
		return failing ? keys - keys / 5 : keys;
	}

	/** One replica, whose keys share a yearly time that passes in a pause. */
	static void renewals() {
		Instant due = Instant.now().plusSeconds(40).truncatedTo(ChronoUnit.SECONDS);
		try (Arena arena = new Arena()) {
			arena.allow("", "events", "create");
			Replica replica = arena
				.start(arena.nextName(), Application.sample()
					.withPackageOf(EmptyKeyedJob.class)
					.withJvmOptions(Contender.QUIET)
					.withJvmOptions("-Xmx2g", "-Dkeyed.keys=" + KeyedJobs.scaled(MOST), "-Dkeyed.probes=1",
							"-Dkeyed.cron="
									+ DateTimeFormatter.ofPattern("s m H d M *").format(due.atZone(ZoneOffset.UTC))),
						null);
			replica.awaitOutput(RunLog.LATE);
			order(arena, "pause", "true");
			assertThat(Instant.now()).as("the pause").isBefore(due);
			Waits.pause(Duration.between(Instant.now(), due.plusSeconds(1)));
			Instant from = Instant.now();
			order(arena, "pause", "false");
			order(arena, "refresh", "now");
			Waits.pause(Duration.ofSeconds(30));
			assertThat(replica.output()).doesNotContain(RunLog.BURST);
			List<Instant> renewals = arena.server.requests(arena.namespace, from.minusSeconds(3), Instant.now())
				.stream()
				.filter((request) -> request.path("verb").asText().equals("update")
						&& request.at("/responseStatus/code").asInt() == 200)
				.map((request) -> Instant.parse(request.path("requestReceivedTimestamp").asText()))
				.sorted()
				.toList();
			Samples.save("billing-renewal-gap", IntStream.range(0, renewals.size())
				.mapToLong((i) -> Duration
					.between(renewals.get(i), (i + 1 < renewals.size()) ? renewals.get(i + 1) : from.plusSeconds(30))
					.toMillis())
				.max()
				.orElseThrow());
		}
	}

	private static void order(Arena arena, String action, String value) {
		arena.patchLease("{\"metadata\": {\"annotations\": {\"%s.leaderelection.io/emptyKeyedJob\": \"%s\"}}}"
			.formatted(action, value));
	}

	static String markdown() {
		Table times = new Table("100,000 keys, read when due", "This starter, ms", "db-scheduler, ms");
		Table targets = Table.ofTargets("Billing");
		for (boolean failing : List.of(false, true)) {
			String name = failing ? "A fifth fail" : "None fails";
			times.row(name, Table.spread("billing-starter-" + failing), Table.median("billing-peer-" + failing));
			targets.target(name + ": median / db-scheduler's", "%.3f",
					median("billing-starter-" + failing) / median("billing-peer-" + failing), 0.1);
		}
		targets.target("A fifth fail / none fails", "%.2f",
				median("billing-starter-true") / median("billing-starter-false"), 1.5);
		targets.target("Longest gap between renewals with two million keys, in retry periods", "%.2f",
				median("billing-renewal-gap") / RETRY_PERIOD_MILLIS, 2);
		return times.toString() + targets;
	}

}
