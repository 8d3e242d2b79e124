package io.leaderelection.simulation;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

import io.leaderelection.shards.rules.Table;
import io.leaderelection.simulation.ApiServer.Spec;
import io.leaderelection.simulation.ApiServer.Stored;

/**
 * Injects the faults that only shards can have, until the calm.
 */
final class ShardNemesis {

	private final Simulation simulation;

	private final ShardSimulation shards;

	private final ShardServer server;

	private final World world;

	private final Dice dice;

	private final List<Fault> faults = new ArrayList<>();

	ShardNemesis(Simulation simulation) {
		this.simulation = simulation;
		this.shards = simulation.shards;
		this.server = this.shards.server;
		this.world = simulation.world;
		this.dice = this.world.split();
		Fault worst = switch (simulation.profile) {
			case HEALTHY, LASTING -> Fault.ROLL_OUT;
			case UNTAMPERED -> Fault.TABLE_EDITED;
			case TAMPERED -> Fault.ALL_DELETED;
		};
		for (Fault fault : EnumSet.range(Fault.STEP_DOWN, worst)) {
			if (this.world.chance(0.4) || (fault == Fault.ROLL_OUT && this.shards.mixesVersions)) {
				this.faults.add(fault);
			}
		}
	}

	void start() {
		if (!this.faults.isEmpty() && !this.world.isCalm()) {
			Fault fault = this.dice.pick(this.faults);
			StarterReplica replica = (StarterReplica) this.dice.pick(this.simulation.nodes).replica;
			long length = this.world.faultLength(this.dice);
			this.world.note(replica, "<< " + fault + ", ms:", length / World.MILLI);
			inject(fault, replica, length);
			this.world.after(this.dice.between(0, 12 * World.SECOND), this::start);
		}
	}

	private void inject(Fault fault, StarterReplica replica, long length) {
		Optional<ShardedReplica> sharded = Optional.ofNullable(replica.shards);
		long until = this.world.now() + length;
		List<Integer> seats = this.server.seats();
		int seat = seats.isEmpty() ? 0 : this.world.pick(seats);
		String key = this.world.pick(this.shards.keys);
		switch (fault) {
			case STEP_DOWN -> sharded.ifPresent(ShardedReplica::stepDown);
			case TASK_REPLACED -> sharded.ifPresent((each) -> replica.onThread(() -> each.tasks.register(key)));
			case POISON_KEY -> this.shards.poison(key, until);
			case DEPENDENCY_DOWN -> this.shards.breakDependency(until);
			case BROKEN -> this.shards.breakTasksOn(replica.node, until);
			case NO_THREADS -> replica.node.noThreadsUntil = until;
			case ROLL_OUT -> rollOut(length);
			case LOOP_DIES -> sharded.ifPresent(ShardedReplica::breakLoop);
			case TABLE_DELETED -> this.shards.tamper(Table.PLACE, (table) -> null);
			case TABLE_EDITED -> this.shards.tamper(Table.PLACE, ShardNemesis::withoutAnOwner);
			case TABLE_RESTORED -> restore(Table.PLACE);
			case MEMBER_DELETED -> this.shards.tamper(seat, (member) -> null);
			case MEMBER_CLEARED ->
				this.shards.tamper(seat, (member) -> withHolder(member, "", member.spec().duration()));
			case MEMBER_FREED -> this.shards.tamper(seat, (member) -> withHolder(member, "", 1));
			case MEMBER_RENAMED ->
				this.shards.tamper(seat, (member) -> withHolder(member, "stranger", member.spec().duration()));
			case MEMBER_RESTORED -> restore(seat);
			case ALL_DELETED -> deleteAllAsOneStarts(replica);
		}
	}

	/** Between versions with and without shards, some roll-outs stall. */
	private void rollOut(long length) {
		this.shards.deployAnother();
		long delay = 0;
		for (Node node : this.simulation.nodes) {
			delay += length / this.simulation.nodes.size();
			if (!this.shards.mixesVersions || this.world.chance(0.8)) {
				this.world.after(delay, node.replica::shutDown);
			}
		}
	}

	private void deleteAllAsOneStarts(Replica replica) {
		this.simulation.kill(replica);
		this.simulation.onNextStart = () -> {
			if (!this.world.isCalm()) {
				this.shards.deleteAllLeases();
			}
		};
	}

	private void restore(int place) {
		this.shards.tamper(place, (stored) -> this.world.pick(this.server.history(place)));
	}

	private static Stored withoutAnOwner(Stored table) {
		SortedMap<String, String> notes = new TreeMap<>(table.notes());
		notes.keySet().stream().filter((key) -> key.startsWith("owner")).findFirst().ifPresent(notes::remove);
		return new Stored(0, 0, table.spec(), null, notes, 0);
	}

	static Stored withHolder(Stored member, String holder, int duration) {
		return new Stored(0, 0, new Spec(holder, duration, 0), member.signature(), member.notes(), 0);
	}

	/** From harmless to worst. */
	private enum Fault {

		STEP_DOWN, TASK_REPLACED, POISON_KEY, DEPENDENCY_DOWN, BROKEN, NO_THREADS, ROLL_OUT, LOOP_DIES, TABLE_DELETED,
		TABLE_EDITED, TABLE_RESTORED, MEMBER_DELETED, MEMBER_CLEARED, MEMBER_FREED, MEMBER_RENAMED, MEMBER_RESTORED,
		ALL_DELETED

	}

}
