package io.leaderelection.simulation;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

import io.leaderelection.election.rules.ElectionSettings.AfterLoss;
import io.leaderelection.election.rules.Timings;
import io.leaderelection.simulation.LastingFault.Kind;

/**
 * A cluster that is well but for one or two {@link LastingFault}s, and whose work stops
 * when it is told to. The {@link AvailabilityReferee} looks at it every second.
 */
final class AvailabilitySimulation {

	private static final long SECOND = World.SECOND;

	private final Simulation simulation;

	private final World world;

	private final Dice dice;

	private final List<Kind> kinds = new ArrayList<>();

	/** Whether a shared dependency returns while a replica stays broken. */
	private final boolean endsEarly;

	private final List<LastingFault> faults = new ArrayList<>();

	private final AvailabilityReferee referee;

	AvailabilitySimulation(Simulation simulation) {
		this.simulation = simulation;
		this.world = simulation.world;
		this.dice = this.world.split();
		Timings timings = this.dice.chance(0.25) ? Simulation.LONG : Simulation.DEFAULTS;
		for (long i = this.dice.between(2, 4); i > 0; i--) {
			simulation.nodes.add(new Node(this.world, "pod" + i, timings, 1, false));
		}
		simulation.fastFailover |= timings == Simulation.LONG;
		simulation.afterLosses = List.of(this.dice.chance(0.5) ? AfterLoss.EXIT : AfterLoss.RECOVER);
		simulation.shards.hasShardTask = true;
		simulation.shards.count = (int) this.dice.between(1, this.dice.chance(0.05) ? 64 : 12);
		this.referee = new AvailabilityReferee(simulation, this.faults);
		List<Kind> all = new ArrayList<>(List.of(Kind.values()));
		Kind first = this.dice.pick(all);
		this.kinds.add(first);
		all.remove(first);
		this.endsEarly = first == Kind.DEPENDENCY_DOWN && this.dice.chance(0.4);
		if (this.endsEarly) {
			this.kinds.add(Kind.BROKEN);
		}
		else if (this.dice.chance(0.5)) {
			this.kinds.add((first != Kind.RESTART && this.dice.chance(0.3)) ? Kind.RESTART : this.dice.pick(all));
		}
	}

	/** Names the faults, and a long Lease, without running the seed. */
	static String planOf(long seed) {
		Simulation simulation = new Simulation(seed, Subject.AVAILABILITY, null);
		return simulation.availability.kinds.stream().map(Kind::name).collect(Collectors.joining(" "))
				+ ((simulation.nodes.get(0).timings == Simulation.LONG) ? " LONG_LEASE" : "");
	}

	void play() {
		this.world.runUntil(this.dice.between(35 * SECOND, 37 * SECOND));
		this.referee.requireAllWell();
		long end = this.world.now() + this.dice.between(100, 160) * SECOND;
		LastingFault first = begin(this.kinds.get(0),
				this.endsEarly ? this.world.now() + this.dice.between(20, 50) * SECOND : end);
		if (this.kinds.size() > 1 && !this.referee.able().isEmpty()) {
			Kind second = this.kinds.get(1);
			// Nothing can move in an outage, so other faults come before or after it.
			long earliest = first.kind.isOutage() ? Math.max(first.until + 10 * SECOND, this.referee.restsAt())
					: second.isOutage() ? this.referee.restsAt() : first.from;
			watchUntil(earliest + this.dice.between(1, 20) * SECOND);
			begin(second, Math.max(end, this.world.now() + 100 * SECOND));
		}
		watchUntil(this.referee.restsAt() + 20 * SECOND);
		if (this.dice.chance(0.5)) {
			this.referee.testSuccession();
		}
		watchUntil(this.faults.stream().mapToLong((fault) -> fault.until).max().orElseThrow());
		awaitRecovery();
	}

	private LastingFault begin(Kind kind, long until) {
		LastingFault fault = new LastingFault(kind, this.simulation, this.dice, this.dice.pick(this.referee.able()),
				until);
		this.faults.add(fault);
		return fault;
	}

	/** The longest wait is that of a failing member for its next trial. */
	private void awaitRecovery() {
		long due = this.world.now() + 620 * SECOND;
		do {
			watchUntil(this.world.now() + 5 * SECOND);
		}
		while (this.world.now() < due && this.world.violation() == null && this.referee.whatIsUnwell() != null);
		this.referee.requireAllWell();
	}

	private void watchUntil(long time) {
		while (this.world.now() < time && this.world.violation() == null) {
			this.world.runUntil(this.world.now() + SECOND);
			this.referee.look();
		}
	}

	void addTo(Tally tally) {
		this.faults.forEach((fault) -> tally.add("faults of the kind " + fault, 1));
		this.referee.addTo(tally);
	}

}
