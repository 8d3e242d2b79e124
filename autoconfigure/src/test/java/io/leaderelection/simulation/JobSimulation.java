package io.leaderelection.simulation;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;

/**
 * One seed's story of a keyed job and two fixed ones: some minutes of faults, deployments
 * and orders, and then a calm in which all that is owed must be made up.
 * {@link Simulation} has the faults that only the election need fear.
 */
public final class JobSimulation {

	/** How many milliseconds a wall clock can be off. */
	static final long MOST_SKEW = 700;

	private static final long FAULTS = 120 * World.SECOND;

	private static final long CALM = 150 * World.SECOND;

	final World world;

	final JobServer server;

	final KeyAudit keys;

	final OrderAudit orders;

	final PauseAudit pause;

	/** Whether shards are turned on or off, while no replica runs. */
	final boolean switchesShards;

	private final Dice dice;

	private final List<Fault> faults = new ArrayList<>();

	private final List<JobReplica> replicas = new ArrayList<>();

	private final long skew;

	int shards;

	boolean withJobs = true;

	private long downUntil;

	private long switchedAt = -1;

	private int orderedRuns;

	JobSimulation(long seed, StringBuilder history) {
		this(seed, history, false);
	}

	/**
	 * Creates a cluster with no replica.
	 * @param scripted whether to leave all faults to the caller
	 */
	JobSimulation(long seed, StringBuilder history, boolean scripted) {
		this.world = new World(seed, FAULTS, history);
		this.dice = this.world.split();
		this.server = new JobServer(this.world);
		this.keys = new KeyAudit(this);
		this.orders = new OrderAudit(this);
		this.pause = new PauseAudit(this);
		this.skew = this.dice.chance(0.5) ? MOST_SKEW : 0;
		this.shards = this.dice.chance(0.25) ? 0 : (int) this.dice.between(1, 9);
		if (!scripted && seed % 10 == 0) {
			this.keys.poison(this.dice.between(5 * World.SECOND, 20 * World.SECOND));
		}
		else if (!scripted) {
			// A third of the seeds have only handovers, so that no repeat is excused.
			EnumSet.range(Fault.ROLL_OUT, (seed % 3 == 0) ? Fault.ORDER : Fault.SWITCH_SHARDS)
				.stream()
				.filter((fault) -> this.dice.chance((fault == Fault.SWITCH_SHARDS) ? 0.15 : 0.5))
				.forEach(this.faults::add);
		}
		this.switchesShards = this.faults.contains(Fault.SWITCH_SHARDS);
		this.keys.undisturbed = !scripted && seed % 10 != 0
				&& this.faults.stream()
					.noneMatch((fault) -> fault.compareTo(Fault.ORDER) > 0 || fault == Fault.SOURCE_DOWN
							|| fault == Fault.SOURCE_EMPTY);
		if (!scripted && seed % 10 != 0 && seed % 4 == 1) {
			this.keys.budget = (int) this.dice.between(300, 900);
		}
		this.keys.watch();
	}

	/** What a seed breaks, or {@code null}. Public for the mutants' class loader. */
	public static String violation(long seed) {
		return new JobSimulation(seed, null).run().world.violation();
	}

	/** Runs a seed, and fails with its story if it breaks an invariant. */
	static Tally check(long seed) {
		JobSimulation simulation = new JobSimulation(seed, null).run();
		if (simulation.world.violation() != null) {
			throw new AssertionError("Seed %d: %s%n%s".formatted(seed, simulation.world.violation(), history(seed)));
		}
		Tally tally = new Tally();
		tally.add("seeds", 1);
		tally.add("runs of keys", simulation.keys.runs);
		tally.add("repeats after a crash", simulation.keys.repeats);
		tally.add("runs given up", simulation.keys.givenUp);
		tally.add("ordered runs of fixed jobs", simulation.orderedRuns);
		tally.add("processes", simulation.replicas.size());
		return tally;
	}

	static String history(long seed) {
		StringBuilder history = new StringBuilder();
		new JobSimulation(seed, history).run();
		return history.toString();
	}

	private JobSimulation run() {
		for (long i = this.dice.between(1, 3); i > 0; i--) {
			this.withJobs = !this.faults.contains(Fault.ROLL_BACK) || this.dice.chance(0.5);
			start();
		}
		this.withJobs = true;
		this.world.after(2 * World.SECOND, this::injectFault);
		this.world.after(FAULTS, () -> {
			this.withJobs = true;
			living().stream().filter((replica) -> !replica.hasJobs).forEach(JobReplica::shutDown);
		});
		return finish();
	}

	/** Runs to the end of the calm, by when all that is owed must be made up. */
	JobSimulation finish() {
		this.world.runUntil(FAULTS + CALM);
		long owedUntil = trueMillis() - 40_000;
		this.keys.close(owedUntil);
		this.orderedRuns = this.orders.close(owedUntil);
		return this;
	}

	void start() {
		if (this.world.now() < this.downUntil) {
			this.world.after(this.downUntil - this.world.now(), this::start);
			return;
		}
		JobReplica replica = new JobReplica(this, "pod" + this.replicas.size(), this.shards, this.withJobs,
				this.dice.between(-this.skew, this.skew));
		this.world.note(replica, "STARTS, with shards and jobs:", List.of(this.shards, this.withJobs));
		this.replicas.add(replica);
		replica.start();
	}

	void ended(JobReplica replica) {
		this.world.after(this.dice.between(0, 4 * World.SECOND), this::start);
	}

	private void injectFault() {
		if (this.faults.isEmpty() || this.world.isCalm()) {
			return;
		}
		if (!living().isEmpty() && this.server.lease(JobServer.ELECTION) != null) {
			Fault fault = this.dice.pick(this.faults);
			JobReplica replica = this.dice.pick(living());
			long length = this.world.faultLength(this.dice);
			this.world.note(replica, "<< " + fault + ", ms:", length / World.MILLI);
			inject(fault, replica, length);
		}
		this.world.after(this.dice.between(0, 12 * World.SECOND), this::injectFault);
	}

	private void inject(Fault fault, JobReplica replica, long length) {
		switch (fault) {
			case ROLL_OUT -> rollOut(true, length);
			case ROLL_BACK -> rollOut(false, length);
			case STEP_DOWN -> replica.election.scopes().forEach((scope) -> scope.stepDown(0));
			case ALL_STOP -> stopAll(length);
			case KEY_ADDED -> this.keys.addKey(Long.MAX_VALUE);
			case KEY_ORDERED_AT_ONCE -> this.keys.addAndOrderKey();
			case KEY_EDITED -> this.keys.editKey();
			case SOURCE_EMPTY -> this.keys.emptySource(length);
			case KEY_REMOVED -> this.keys.removeKey();
			case SOURCE_DOWN -> this.keys.breakSource(length);
			case BAD_SCHEDULE -> this.keys.breakSchedule(length);
			case PAUSE -> this.pause.pause(length);
			case ORDER -> orderRuns();
			case KILL -> replica.kill();
			case ALL_KILLED -> living().forEach(JobReplica::kill);
			case CUT_OFF -> cutOff(replica, length);
			case OUTAGE -> living().forEach((each) -> cutOff(each, length));
			case SWITCH_SHARDS -> switchShards();
		}
	}

	void orderRuns() {
		this.keys.order();
		this.orders.order();
	}

	private void rollOut(boolean withJobs, long length) {
		this.withJobs = withJobs;
		this.shards = (this.shards > 0 && this.dice.chance(0.5)) ? (int) this.dice.between(1, 9) : this.shards;
		living().forEach((replica) -> this.world.after(this.dice.between(0, length), replica::shutDown));
	}

	private void stopAll(long length) {
		this.downUntil = Math.max(this.downUntil, this.world.now() + length);
		living().forEach(JobReplica::shutDown);
	}

	private void cutOff(JobReplica replica, long length) {

		replica.cutOff(length, this.dice.chance(0.3));
	}

	void switchShards() {
		long length = 25 * World.SECOND;
		stopAll(length);
		this.shards = (this.shards > 0) ? 0 : 5;
		this.switchedAt = this.world.now() + length;
		this.world.after(length - 1, () -> {
			living().forEach(JobReplica::kill);
			this.keys.switched();
		});
	}

	boolean hasSwitchedSince(long time) {
		return this.switchedAt >= time;
	}

	List<JobReplica> living() {
		return this.replicas.stream().filter((replica) -> replica.alive).toList();
	}

	long trueMillis() {
		return 1_800_000_000_000L + this.world.now() / World.MILLI;
	}

	/** No replica's clock shows more. */
	long latestMillis() {
		return trueMillis() + this.skew;
	}

	/** Those up to {@code ORDER} end no term without a handover. */
	private enum Fault {

		ROLL_OUT, ROLL_BACK, STEP_DOWN, ALL_STOP, KEY_ADDED, KEY_ORDERED_AT_ONCE, KEY_EDITED, KEY_REMOVED, SOURCE_DOWN,
		SOURCE_EMPTY, BAD_SCHEDULE, PAUSE, ORDER, KILL, ALL_KILLED, CUT_OFF, OUTAGE, SWITCH_SHARDS

	}

}
