package io.leaderelection.compatibility;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import io.leaderelection.harness.Application;
import io.leaderelection.harness.Arena;
import io.leaderelection.harness.ArenaSuite;
import io.leaderelection.harness.Replica;
import io.leaderelection.harness.Waits;
import io.leaderelection.keyedrecorder.BilledKeyedJob;
import io.leaderelection.shardrecorder.RecordedShardEvents;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Thousands of keys that await a retry, while their owners change.
 */
@Tag("long")
class KeyedRetriesIT extends ArenaSuite {

	private final List<Replica> replicas = new ArrayList<>();

	private final Instant due = Instant.now().plusSeconds(45).truncatedTo(ChronoUnit.SECONDS);

	@Test
	void realWorkGoesOnBesideRetriesAHandoverAndOrders() {
		this.arena.allowShards();
		Application application = billing(current(RecordedShardEvents.class), 3000, 5, this.due.plusSeconds(20), 20)
			.withJvmOptions("-Dbilled.works=true")
			.with("--leader-election.shards=8");
		Replica leaving = start(application);
		start(application);
		this.arena.awaitEven(8);
		awaitKeys(800, (attempt) -> true);
		stop(leaving);
		awaitKeys(3000, Attempt::billed);
		for (int key = 1; key <= 5; key++) {
			this.arena.patchLease(
					"""
							{"metadata": {"annotations": {"order.leaderelection.io/%d": "billedKeyedJob key=%<d due=2020-02-29T00:00Z"}}}"""
						.formatted(key));
		}
		awaitKeys(5, (attempt) -> attempt.due() != this.due.toEpochMilli());
		Waits.await("the removal of the orders").until(() -> !annotations().toString().contains("order.leader"));

		assertThat(attempts().filter(Attempt::billed)).hasSize(3005);
		Map<Long, List<Attempt>> byKey = attempts().sorted(Comparator.comparingLong(Attempt::from))
			.collect(Collectors.groupingBy(Attempt::key));
		assertThat(byKey.values()).allSatisfy((attempts) -> {
			for (int i = 1; i < attempts.size(); i++) {
				Attempt former = attempts.get(i - 1);
				assertThat(attempts.get(i).from())
					.isGreaterThanOrEqualTo(former.until() + (former.billed() ? 0 : 20_000));
			}
		});
		long lastFirst = byKey.values().stream().mapToLong((attempts) -> attempts.get(0).from()).max().orElseThrow();
		assertThat(byKey.values().stream().filter((attempts) -> attempts.size() > 1))
			.allMatch((attempts) -> attempts.get(1).from() > lastFirst - 3000, "comes after the first attempts");
	}

	@Test
	void theLastReleaseAndThisOneLoseNoneOfEachOthersRetries() {
		Application released = OldProgram.of(Version.LAST, Build.of(Version.LAST)).withPackageOf(BilledKeyedJob.class);
		Instant never = this.due.plusSeconds(3600);
		Replica first = start(billing(released, 4000, 1, never, 3600));
		// It starts no key while so many await a retry.
		awaitKeys(1600, (attempt) -> true);
		stop(first);

		Replica second = start(billing(current(), 4000, 1, never, 3600));
		awaitKeys(4000, (attempt) -> true);
		stop(second);
		assertThat(attempts()).hasSize(4000);
		assertThat(annotations().get("leaderelection.io/sweeps")).contains(";+ ").doesNotContain(";run ");

		start(billing(released, 4000, 1, this.due, 3600));
		awaitKeys(4000, (attempt) -> attempt.billed() && attempt.due() == this.due.toEpochMilli());
	}

	private static Application current(Class<?>... recorders) {
		return Application.sample()
			.with(Arena.QUICK)
			.withPackageOf(
					Stream.concat(Stream.of(BilledKeyedJob.class), Stream.of(recorders)).toArray(Class<?>[]::new));
	}

	private Application billing(Application application, int keys, int declinedOneIn, Instant declinedUntil,
			int retrySeconds) {
		return application.withJvmOptions("-Dbilled.keys=" + keys, "-Dbilled.declined=" + declinedOneIn,
				"-Dbilled.until=" + declinedUntil.toEpochMilli(), "-Dbilled.retry=" + retrySeconds,
				"-Dbilled.cron=" + DateTimeFormatter.ofPattern("s m H d M *").format(this.due.atZone(ZoneOffset.UTC)));
	}

	private Replica start(Application application) {
		Replica replica = this.arena.start(application);
		this.replicas.add(replica);
		return replica;
	}

	private static void stop(Replica replica) {
		replica.terminate();
		replica.awaitExit();
	}

	private Map<String, String> annotations() {
		return this.arena.lease().require().getMetadata().getAnnotations();
	}

	private void awaitKeys(int count, Predicate<Attempt> wanted) {
		Waits.await(count + " keys")
			.atMost(Duration.ofMinutes(2))
			.pollInterval(Duration.ofMillis(500))
			.until(() -> attempts().filter(wanted).map(Attempt::key).distinct().count(), (seen) -> seen >= count);
	}

	private Stream<Attempt> attempts() {
		return this.replicas.stream()
			.flatMap((replica) -> replica.output().lines())
			.filter((line) -> line.startsWith(BilledKeyedJob.MARK))
			.map((line) -> Stream.of(line.split(" ")).skip(1).mapToLong(Long::parseLong).toArray())
			.map((fields) -> new Attempt(fields[0], fields[1], fields[2], fields[3], fields[4] == 1));
	}

	private record Attempt(long key, long due, long from, long until, boolean billed) {
	}

}
