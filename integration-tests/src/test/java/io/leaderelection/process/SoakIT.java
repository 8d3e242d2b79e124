package io.leaderelection.process;

import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

import org.junit.jupiter.api.Test;

import io.leaderelection.harness.ArenaSuite;
import io.leaderelection.harness.FaultProxy.Mode;
import io.leaderelection.harness.Footprint;
import io.leaderelection.harness.Replica;
import io.leaderelection.harness.Waits;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Random faults for {@code -Dsoak.minutes}. Two replicas are never killed, so that growth
 * in them shows.
 */
class SoakIT extends ArenaSuite {

	private static final Duration LENGTH = Duration
		.ofSeconds(Math.round(60 * Double.parseDouble(System.getProperty("soak.minutes", "0.4"))));

	private static final String[] SETTINGS = { "--leader-election.on-lost=rejoin",
			"--management.endpoint.leaderelection.access=unrestricted" };

	private final long seed = Long.getLong("soak.seed", 1);

	private final Random random = new Random(this.seed);

	private final Map<Fault, Integer> injected = new EnumMap<>(Fault.class);

	private Replica mortal;

	@Test
	void noOverlapAndNoGrowth() {
		this.arena.allow("", "events", "create");
		List<Replica> veterans = this.arena.startSample(2, SETTINGS);
		this.mortal = this.arena.startSample(1, SETTINGS).get(0);
		injectFor(LENGTH.dividedBy(4));
		List<Footprint> early = LENGTH.toMinutes() < 5 ? List.of() : settledFootprints(veterans);
		injectFor(LENGTH.multipliedBy(3).dividedBy(4));
		this.arena.leader();
		System.out.printf("Seed %d: %d faults %s, %d terms%n", this.seed,
				this.injected.values().stream().mapToInt(Integer::intValue).sum(), this.injected,
				this.arena.ledger.reigns().size());
		assertThat(veterans).allSatisfy((veteran) -> veteran.awaitProbes("200 200"));
		if (!early.isEmpty()) {
			List<Footprint> late = settledFootprints(veterans);
			System.out.printf("After a quarter: %s%nAt the end:      %s%n", early, late);
			for (int i = 0; i < veterans.size(); i++) {
				// The margins cover pools that are idle or not.
				assertThat(late.get(i).threads()).isLessThanOrEqualTo(early.get(i).threads() + 3);
				assertThat(late.get(i).sockets()).isLessThanOrEqualTo(early.get(i).sockets() + 2);
				assertThat(late.get(i).liveHeapBytes()).isLessThan(early.get(i).liveHeapBytes() + 2_000_000);
			}
		}
	}

	private List<Footprint> settledFootprints(List<Replica> replicas) {
		// A leader has more threads than a follower, so both are always measured as
		// followers.
		for (Replica leader = this.arena.leader(); leader != this.mortal; leader = this.arena.leader()) {
			leader.send("POST", "/actuator/leaderelection");
		}
		// Abandoned watches and idle pool threads are given up after a minute.
		this.arena.ledger.awaitWorkAfter(Duration.ofSeconds(70));
		return replicas.stream().map(Footprint::of).toList();
	}

	private void injectFor(Duration length) {
		long end = System.nanoTime() + length.toNanos();
		while (System.nanoTime() < end) {
			Replica leader = this.arena.leader();
			List<Replica> running = this.arena.running();
			Fault fault = Fault.values()[this.random.nextInt(Fault.values().length)];
			Replica victim = (this.random.nextInt(4) > 0) ? leader : running.get(this.random.nextInt(running.size()));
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
			case STEP_DOWN -> victim.send("POST", "/actuator/leaderelection");
			case DELETE_LEASE -> this.arena.lease().delete();
			case UNBIND -> {
				this.arena.unbind("lease");
				Waits.pause(length);
				this.arena.bind("lease");
			}
			case SIGTERM, SIGKILL -> replaceMortal(fault);
			case RESTART_API_SERVER -> this.arena.server.restart();
		}
	}

	private void replaceMortal(Fault fault) {
		// A replica that starts while the Lease is missing is a documented exception.
		Waits.await("the Lease").until(() -> this.arena.lease().get() != null);
		this.mortal.signal(fault.name().substring(3));
		this.mortal.awaitExit();
		this.mortal.proxy().close();
		this.mortal = this.arena.startSample(1, SETTINGS).get(0);
	}

	private enum Fault {

		DROP, DROP_REPLIES, SLOW, RESET, SILENCE, PAUSE, STEP_DOWN, DELETE_LEASE, UNBIND, SIGTERM, SIGKILL,
		RESTART_API_SERVER

	}

}
