package io.leaderelection.benchmark;

import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

import com.fasterxml.jackson.databind.JsonNode;
import io.leaderelection.harness.Arena;
import io.leaderelection.harness.Ledger;
import io.leaderelection.harness.Replica;
import io.leaderelection.harness.Waits;

/**
 * One contender's election, kept at full strength with processes that have never led.
 */
final class Contest implements AutoCloseable {

	final Contender contender;

	final Arena arena = new Arena();

	private final int size;

	Contest(Contender contender, int size) {
		this.contender = contender;
		this.size = size;
		this.arena.allowOtherElectors();
		this.arena.allow("", "events", "create");
	}

	/** Fills every election, and lets the machine settle. */
	static void fill(List<Contest> contests) {
		for (Contest contest : contests) {
			while (contest.arena.running().size() < contest.size) {
				contest.contender.start(contest.arena);
				// A crowd of starting JVMs would starve the leader.
				if (contest.arena.running().size() % 3 == 0 && contest.size > 3) {
					contest.awaitRoles();
				}
			}
			if (contests.size() > 4) {
				contest.awaitRoles();
			}
		}
		contests.forEach(Contest::awaitRoles);
		Waits.pause(Duration.ofSeconds(3));
	}

	private void awaitRoles() {
		if (this.contender != Contender.CLIENT_GO) {
			this.arena.running().forEach(Replica::awaitRole);
		}
		this.arena.ledger.awaitReign(1);
	}

	static void randomPhase() {
		Waits.pause(Duration.ofMillis(ThreadLocalRandom.current().nextInt(2000)));
	}

	/** Signals the leader, and returns a way to wait for its successor. */
	Supplier<Failover> stopLeader(Consumer<Replica> signal) {
		List<Ledger.Reign> reigns = this.arena.ledger.reigns();
		Replica leader = this.arena.replica(reigns.get(reigns.size() - 1).name());
		Instant signalled = Instant.now();
		signal.accept(leader);
		return () -> {
			long granted = this.arena.ledger.awaitReign(reigns.size() + 1).start();
			leader.awaitExit();
			return new Failover(this, leader.name(), signalled, Instant.now().minusNanos(System.nanoTime() - granted));
		};
	}

	List<JsonNode> requests(Instant from, Instant to) {
		return this.arena.server.requests(this.arena.namespace, from, to)
			.stream()
			.filter((request) -> this.contender == Contender.STARTER
					|| request.at("/objectRef/resource").asText().equals("leases"))
			.toList();
	}

	@Override
	public void close() {
		this.arena.stop();
	}

	/**
	 * One change of leader. Writes are dated by the API server's audit log.
	 */
	record Failover(Contest contest, String formerLeader, Instant signalled, Instant granted) {

		double sinceSignal() {
			return millisSince(this.signalled);
		}

		double sinceRelease() {
			return millisSince(writes(this.signalled, String::isEmpty).min(Comparator.naturalOrder()).orElseThrow());
		}

		/**
		 * Whether the successor had to wait for expiry, because no release was written.
		 */
		boolean missedTheRelease() {
			return sinceSignal() > 10_000 && writes(this.signalled, String::isEmpty).findAny().isEmpty();
		}

		double sinceExpiry() {
			return millisSince(
					writes(this.signalled.minusSeconds(15), (holder) -> holder.startsWith(this.formerLeader + "_"))
						.max(Comparator.naturalOrder())
						.orElseThrow()
						.plusSeconds(15));
		}

		private Stream<Instant> writes(Instant from, Predicate<String> holder) {
			return this.contest.requests(from, this.granted)
				.stream()
				.filter((request) -> request.has("requestObject") && request.at("/responseStatus/code").asInt() == 200
						&& !request.path("requestURI").asText().contains("dryRun")
						&& holder.test(request.at("/requestObject/spec/holderIdentity").asText("")))
				.map((request) -> Instant.parse(request.path("requestReceivedTimestamp").asText()));
		}

		private double millisSince(Instant start) {
			return Duration.between(start, this.granted).toNanos() / 1e6;
		}

	}

}
