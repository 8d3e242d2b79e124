package io.leaderelection.process;

import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Supplier;

import io.leaderelection.harness.Application;
import io.leaderelection.harness.ArenaSuite;
import io.leaderelection.harness.FaultProxy.Mode;
import io.leaderelection.harness.Footprint;
import io.leaderelection.harness.Replica;
import io.leaderelection.harness.Waits;
import io.leaderelection.recorder.RecordedJob;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Random faults for {@code -Dsoak.minutes}. The replicas run jobs that are short, long
 * and deaf to interrupts. Two are never killed, so that growth in them shows. The third
 * exits after a loss, so its work must never overlap another's, however stubborn it is.
 */
@Tag("long")
class SoakIT extends ArenaSuite {

	private static final Duration LENGTH = Duration
		.ofSeconds(Math.round(60 * Double.parseDouble(System.getProperty("soak.minutes", "0.4"))));

	private final long seed = Long.getLong("soak.seed", 1);

	private final Random random = new Random(this.seed);

	private final Map<Fault, Integer> injected = new EnumMap<>(Fault.class);

	private Replica mortal;

	private int halts;

	@Test
	void noOverlapAndNoGrowth() {
		this.arena.allow("", "events", "create");
		List<Replica> veterans = this.arena.startAll(2, application("rejoin", RecordedJob.Kind.MIXED_WITHIN_TERM));
		replaceMortalIfGone();
		churn(3);
		injectFor(LENGTH.dividedBy(4));
		handOverToMortal();
		// Idle pool threads are given up after ten seconds.
		this.arena.ledger.awaitWorkAfter(Duration.ofSeconds(11));
		List<Footprint> early = veterans.stream().map(Footprint::of).toList();
		churn(15);
		injectFor(LENGTH.multipliedBy(3).dividedBy(4));
		handOverToMortal();
		System.out.printf("Seed %d: %d faults %s, %d terms, %d halts%n", this.seed,
				this.injected.values().stream().mapToInt(Integer::intValue).sum(), this.injected,
				this.arena.ledger.reigns().size(), this.halts);
		assertThat(veterans).allSatisfy((veteran) -> veteran.awaitProbes("200 200"));
		Waits.await("the veterans to shrink back").pollInterval(Duration.ofSeconds(3)).untilAsserted(() -> {
			List<Footprint> late = veterans.stream().map(Footprint::of).toList();
			for (int i = 0; i < veterans.size(); i++) {
				// The margins cover pools that are idle or not.
				assertThat(late.get(i).threads()).as("threads").isLessThanOrEqualTo(early.get(i).threads() + 3);
				assertThat(late.get(i).sockets()).as("sockets").isLessThanOrEqualTo(early.get(i).sockets() + 2);
				assertThat(late.get(i).liveHeapBytes()).as("heap").isLessThan(early.get(i).liveHeapBytes() + 2_000_000);
			}
			System.out.printf("After a quarter: %s%nAt the end:      %s%n", early, late);
		});
	}

	private static Application application(String onLost, RecordedJob.Kind job) {
		return Application.sample()
			.withSource(RecordedJob.class)
			.with("--leader-election.lease-duration=7", "--leader-election.renew-deadline=4",
					"--leader-election.retry-period=1", "--leader-election.drain-timeout=1s",
					"--leader-election.on-lost=" + onLost, "--recorder.job=" + job,
					"--management.endpoint.leaderelection.access=unrestricted");
	}

	/** So many terms that a leak in each shows even in a short run. */
	private void churn(int terms) {
		for (int i = 0; i < terms; i++) {
			inject(Fault.STEP_DOWN, leader(), Duration.ZERO);
		}
	}

	// A leader has more threads than a follower, so veterans are always measured as
	// followers.
	private void handOverToMortal() {
		for (Replica leader = leader(); leader != this.mortal; leader = leader()) {
			inject(Fault.STEP_DOWN, leader, Duration.ZERO);
		}
	}

	/** A replica that leads and is not about to exit. */
	private Replica leader() {
		return Waits.present("a leader", () -> {
			replaceMortalIfGone();
			return this.arena.running().stream().filter(this::leads).findAny();
		});
	}

	private boolean leads(Replica replica) {
		return answerOf(replica, () -> replica.get("/leader").path("leading").asBoolean()).orElse(false);
	}

	private <T> Optional<T> answerOf(Replica replica, Supplier<T> request) {
		try {
			return Optional.of(request.get());
		}
		catch (RuntimeException ex) {
			assertThat(replica).as("a replica that does not answer: %s", ex).isSameAs(this.mortal);
			return Optional.empty();
		}
	}

	private void injectFor(Duration length) {
		long end = System.nanoTime() + length.toNanos();
		while (System.nanoTime() < end) {
			Replica leader = leader();
			List<Replica> running = this.arena.running();
			Fault fault = Fault.values()[this.random.nextInt(Fault.values().length)];
			Replica victim = (this.random.nextInt(4) > 0) ? leader : running.get(this.random.nextInt(running.size()));
			if (fault == Fault.PAUSE && victim == this.mortal) {
				// Nothing can stop the work of a paused process.
				continue;
			}
			inject(fault, victim, Duration.ofMillis(this.random.nextInt(this.random.nextBoolean() ? 2000 : 9000)));
			this.injected.merge(fault, 1, Integer::sum);
			this.arena.ledger.assertNoOverlap();
		}
	}

	private void inject(Fault fault, Replica victim, Duration length) {
		switch (fault) {
			case DROP, DROP_REPLIES, SLOW, RESET -> {
				victim.proxy().set(Mode.valueOf(fault.name()));
				Waits.pause(length);
				victim.proxy().set(Mode.PASS);
			}
			case SILENCE -> victim.proxy().silenceConnections();
			case PAUSE -> {
				victim.signal("STOP");
				Waits.pause(length);
				victim.signal("CONT");
			}
			case STEP_DOWN -> answerOf(victim, () -> victim.send("POST", "/actuator/leaderelection"));
			case DELETE_LEASE -> this.arena.lease().delete();
			case UNBIND -> {
				this.arena.unbind("lease");
				Waits.pause(length);
				this.arena.bind("lease");
			}
			case SIGTERM -> end(this.mortal::terminate);
			case SIGKILL -> end(this.mortal::kill);
			case RESTART_API_SERVER -> this.arena.server.restart();
		}
	}

	private void end(Runnable signal) {
		signal.run();
		this.mortal.awaitExit();
	}

	private void replaceMortalIfGone() {
		// A replica that starts while the Lease is missing is a documented exception.
		if (this.mortal != null && (this.mortal.isAlive() || this.arena.lease().get() == null)) {
			return;
		}
		if (this.mortal != null) {
			this.mortal.awaitExit();
			this.halts += this.mortal.output().contains("Halting") ? 1 : 0;
			this.mortal.proxy().close();
		}
		this.mortal = this.arena.startAll(1, application("exit", RecordedJob.Kind.MIXED)).get(0);
	}

	private enum Fault {

		DROP, DROP_REPLIES, SLOW, RESET, SILENCE, PAUSE, STEP_DOWN, DELETE_LEASE, UNBIND, SIGTERM, SIGKILL,
		RESTART_API_SERVER

	}

}
