package io.leaderelection.simulation;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongPredicate;

import io.leaderelection.election.scope.TermWork;
import io.leaderelection.jobs.driver.keyed.KeyedScheduler;
import io.leaderelection.jobs.rules.Orders;
import io.leaderelection.jobs.rules.Retries;
import io.leaderelection.jobs.rules.keyed.Key;
import io.leaderelection.jobs.rules.keyed.KeyOrder;
import io.leaderelection.jobs.rules.keyed.KeyRange;
import io.leaderelection.jobs.rules.keyed.KeyRules;
import io.leaderelection.jobs.rules.keyed.Sweep;

/**
 * The keys of a {@link JobSimulation}, and what must hold for their runs over all
 * replicas. It goes by what the application would see, and never reads the stored
 * progress.
 */
final class KeyAudit {

	static final String JOB = "billing";

	/** Runs only by order. */
	private static final String MANUAL = "manual";

	private static final int RETRY_DELAY = 1500;

	/**
	 * A new job's first owners begin it each by itself, until they have seen another do
	 * so.
	 */
	private static final int WATCH_LAG = 600;

	/** From its last reading of the keys to the end of its drain. */
	private static final long OWNS_FOR = 8 * World.SECOND + JobReplica.TIMINGS.drainTimeout();

	final int concurrency;

	final double failureRate;

	int runs;

	int repeats;

	int givenUp;

	int kills;

	/** For how long each ordered run lasts, if a script says so. */
	long orderedRunLength;

	private final JobSimulation simulation;

	private final World world;

	private final Map<String, Tenant> tenants = new LinkedHashMap<>();

	/** The results that each replica has not written yet. */
	private final Map<JobReplica, List<Run>> unstored = new HashMap<>();

	private final List<Long> orderedAt = new ArrayList<>();

	private long firstStoredAt = Long.MAX_VALUE;

	private long sourceDownUntil;

	private long badUntil;

	private long poisonFrom = Long.MAX_VALUE;

	private long poisonedDue;

	private final List<Crash> crashes = new ArrayList<>();

	KeyAudit(JobSimulation simulation) {
		this.simulation = simulation;
		this.world = simulation.world;
		this.concurrency = (int) this.world.between(1, 4);
		this.failureRate = this.world.pick(List.of(0.0, 0.1, 0.4));
		this.tenants.put(MANUAL,
				new Tenant(MANUAL, new KeyRules((position, time) -> Sweep.NEVER, Retries.NONE, null, null), 0));
		for (long i = this.world.between(2, 6L * this.concurrency); i > 0; i--) {
			addKey(0);
		}
	}

	// The application's data

	/**
	 * Adds a tenant.
	 * @param countsFrom {@code Long.MAX_VALUE} for from when its owner has seen it
	 */
	void addKey(long countsFrom) {
		long period = 1000 * this.world.pick(List.of(5L, 10L, 10L, 30L));
		KeyRules.DueTimes times = this.world.chance(0.5) ? KeyRules.every(period)
				: (position, time) -> (time / period + 1) * period;
		String key = "tenant" + this.tenants.size();
		this.tenants.put(key,
				new Tenant(key,
						new KeyRules(times, new Retries((int) this.world.between(0, 2), Duration.ofMillis(RETRY_DELAY)),
								this.world.chance(0.3) ? Duration.ofSeconds(2) : null,
								(this.tenants.size() > 2 && this.world.chance(0.2)) ? Duration.ofSeconds(8) : null),
						countsFrom));
	}

	void removeKey() {
		Tenant tenant = this.world.pick(List.copyOf(this.tenants.values()));
		tenant.removed |= !List.of(MANUAL, "tenant1", "tenant2").contains(tenant.key);
	}

	void breakSource(long length) {
		this.sourceDownUntil = this.world.now() + length;
	}

	boolean isSourceDown() {
		return this.world.now() < this.sourceDownUntil;
	}

	void breakSchedule(long length) {
		this.badUntil = this.world.now() + length;
	}

	/** One run of one key will kill each process that starts it. */
	void poison(long delay) {
		this.poisonFrom = this.world.now() + delay;
	}

	List<Key> read(JobReplica reader, LongPredicate wanted) {
		this.tenants.values()
			.stream()
			.filter((tenant) -> wanted.test(tenant.position))
			.forEach((tenant) -> tenant.readings.add(new Reading(reader, this.world.now())));
		if (isSourceDown()) {
			throw new IllegalStateException("pretended");
		}
		List<Key> keys = new ArrayList<>();
		for (Tenant tenant : this.tenants.values()) {
			if (!tenant.removed && wanted.test(tenant.position)) {
				tenant.countsFrom = Math.min(tenant.countsFrom, this.simulation.latestMillis());
				boolean bad = tenant.key.equals("tenant2") && this.world.now() < this.badUntil;
				keys.add(new Key(tenant.position, tenant.key, bad ? null : tenant.rules));
			}
		}
		keys.sort(Comparator.comparingLong(Key::position));
		return keys;
	}

	void order() {
		JobServer server = this.simulation.server;
		this.orderedAt.add(this.world.now());
		server.order(Orders.runKey(JOB), (orders) -> KeyOrder.append(orders, MANUAL,
				KeyedScheduler.progressIn(server.lease(JobServer.ELECTION), JOB), this.simulation.trueMillis()));
	}

	// Runs

	Run started(JobReplica replica, String key, long due, TermWork work) {
		this.world.note(replica, "starts " + key, due);
		this.runs++;
		Tenant tenant = this.tenants.get(key);
		Run run = new Run(replica, tenant, due, this.simulation.latestMillis(), this.world.now());
		require(tenant.running == null || !tenant.running.replica.alive, "a key overlaps itself");
		require(due > tenant.storedDue, "a stored run is repeated");
		Run former = tenant.finished.get(due);
		if (former != null) {
			this.repeats++;
			require(former.replica.troubledUntil >= former.endedAt || this.simulation.hasSwitchedSince(former.endedAt),
					"a handover repeats a finished run");
		}
		if (!key.equals(MANUAL)) {
			require(tenant.dueAfter(due - 1) == due && due <= run.clock, "a run is for no time that has been due");
			require(tenant.rules.catchUpWithin() == null || tenant.dues.contains(due) || due >= replica.wallMillis()
					- tenant.rules.catchUpWithin().toMillis() - JobReplica.TIMINGS.leaseDuration() / World.MILLI,
					"a run starts although it is too late");
			this.simulation.pause.started(replica, due, work, true);
		}
		require(tenant.storedFailures.getOrDefault(due, 0) <= tenant.rules.retries().count(),
				"a run is retried too often");
		tenant.dues.add(due);
		tenant.running = run;
		return run;
	}

	long lengthOf(Run run) {
		if (this.orderedRunLength > 0 && run.tenant.key.equals(MANUAL)) {
			return this.orderedRunLength;
		}
		boolean slow = this.world.now() < this.world.calmAt
				&& this.world.chance(List.of(MANUAL, "tenant2").contains(run.tenant.key) ? 0.4 : 0.02);
		return this.world.between(0, slow ? 12 * World.SECOND : 300 * World.MILLI);
	}

	boolean kills(Run run) {
		if (this.poisonedDue == 0 && this.world.now() >= this.poisonFrom && run.tenant.key.equals("tenant1")) {
			this.poisonedDue = run.due;
		}
		boolean kills = run.tenant.key.equals("tenant1") && run.due == this.poisonedDue;
		require(!kills || ++this.kills <= 5, "a run kills each owner in turn");
		return kills;
	}

	void ended(Run run, boolean gaveUp, boolean failed, boolean valid) {
		this.world.note(run.replica, (gaveUp ? "gives up " : failed ? "fails " : "finishes ") + run.tenant.key,
				run.due);
		Tenant tenant = run.tenant;
		tenant.running = null;
		run.endedAt = this.world.now();
		if (gaveUp) {
			return;
		}
		run.failed = failed;
		if (!failed || tenant.failures.merge(run.due, 1, Integer::sum) > tenant.rules.retries().count()) {
			tenant.settled.merge(run.due, run.clock, Math::max);
			tenant.lastSettledStart = run.startedAt;
		}
		if (valid) {
			if (!failed) {
				tenant.finished.put(run.due, run);
			}
			this.unstored.computeIfAbsent(run.replica, (each) -> new ArrayList<>()).add(run);
		}
	}

	void skipped(JobReplica replica, String key, long due) {
		Tenant tenant = this.tenants.get(key);
		long oldestOnTime = replica.wallMillis() - tenant.rules.catchUpWithin().toMillis();
		require(due < oldestOnTime, "a run is skipped although it is on time");
		tenant.settled.merge(due, oldestOnTime - 1, Math::max);
	}

	void givenUp(String key, long due) {
		this.world.note("job", "GIVES UP FOR GOOD " + key, due);
		this.givenUp++;
		Tenant tenant = this.tenants.get(key);
		require(this.crashes.stream().filter((crash) -> mayBeADeath(crash, tenant, due)).count() >= 3,
				"a run is given up before its third death");
		require(this.kills == 0 || (key.equals("tenant1") && due == this.poisonedDue),
				"a run is given up for another's deaths");
		tenant.settled.merge(due, this.simulation.latestMillis(), Math::max);
		tenant.lastSettledStart = this.world.now();
	}

	/** A replica may lose a term without a handover, from now and for so long. */
	void crashed(JobReplica replica, long length) {
		this.crashes.add(new Crash(replica, this.world.now(), this.world.now() + length));
	}

	/**
	 * A start can be stored before the application sees it. So a crash counts if it hit
	 * the key's owner, once the run was due and the key's last result was stored.
	 */
	private boolean mayBeADeath(Crash crash, Tenant tenant, long due) {
		long dueAt = this.world.now() - (this.simulation.latestMillis() - due) * World.MILLI;
		return crash.until() >= Math.max(dueAt - World.MILLI, tenant.resultStoredAt) && tenant.readings.stream()
			.anyMatch((reading) -> reading.replica() == crash.replica() && reading.at() >= crash.from() - OWNS_FOR
					&& reading.at() <= crash.until());
	}

	boolean isRunningAnOrder() {
		return this.tenants.get(MANUAL).running != null;
	}

	int orderedRuns() {
		return this.tenants.get(MANUAL).dues.size();
	}

	boolean hasUnstoredSuccess(JobReplica replica) {
		return this.unstored.getOrDefault(replica, List.of()).stream().anyMatch((run) -> !run.failed);
	}

	// Writes

	/** A replica has written the Lease that its runs rest on. */
	void wrote(JobReplica replica, boolean newTerm) {
		for (Run run : Objects.requireNonNullElse(this.unstored.remove(replica), List.<Run>of())) {
			run.tenant.resultStoredAt = newTerm ? run.tenant.resultStoredAt : this.world.now();
			if (!newTerm && run.failed) {
				run.tenant.storedFailures.merge(run.due, 1, Integer::sum);
			}
			else if (!newTerm) {
				run.tenant.storedDue = Math.max(run.tenant.storedDue, run.due);
			}
		}
	}

	/**
	 * Where shards are turned on or off, only the election's Lease is sure to be read.
	 */
	void stored(boolean inTheElection) {
		if (inTheElection || !this.simulation.switchesShards) {
			this.firstStoredAt = Math.min(this.firstStoredAt, this.simulation.latestMillis());
		}
	}

	boolean hasBegun() {
		return this.firstStoredAt < Long.MAX_VALUE;
	}

	/** Turning shards on or off can repeat runs. */
	void switched() {
		this.tenants.values().forEach((tenant) -> {
			tenant.storedDue = 0;
			tenant.resultStoredAt = 0;
			tenant.storedFailures.clear();
		});
	}

	void close(long owedUntil) {
		require(this.firstStoredAt < owedUntil, "the job never began");
		for (Tenant tenant : this.tenants.values()) {
			long from = Math.max(Math.min(this.firstStoredAt, owedUntil) + WATCH_LAG, tenant.countsFrom);
			require(tenant.removed || from < owedUntil, "a key is never seen");
			for (long due = tenant.dueAfter(Math.min(from, owedUntil)); !tenant.removed
					&& due < owedUntil; due = tenant.dueAfter(due)) {
				require(tenant.isSettled(due) || this.simulation.pause.mayHide(due),
						"a due time is lost: " + tenant.key + " at " + due);
			}
		}
		Tenant manual = this.tenants.get(MANUAL);
		require(this.orderedAt.stream().allMatch((at) -> at <= manual.lastSettledStart), "an order for a key is lost");
		require(manual.dues.size() <= this.orderedAt.size() || this.simulation.switchesShards,
				"an order for a key is carried out twice");
	}

	void require(boolean invariant, String violation) {
		if (!invariant) {
			this.world.fail(violation);
		}
	}

	/** One attempt. */
	static final class Run {

		final JobReplica replica;

		final Tenant tenant;

		final long due;

		/** What the fastest clock showed at its start. */
		final long clock;

		final long startedAt;

		long endedAt;

		boolean failed;

		Run(JobReplica replica, Tenant tenant, long due, long clock, long startedAt) {
			this.replica = replica;
			this.tenant = tenant;
			this.due = due;
			this.clock = clock;
			this.startedAt = startedAt;
		}

	}

	private record Crash(JobReplica replica, long from, long until) {
	}

	/** A replica has asked for a key, as only its owner does. */
	private record Reading(JobReplica replica, long at) {
	}

	private static final class Tenant {

		final String key;

		final long position;

		final KeyRules rules;

		final Set<Long> dues = new HashSet<>();

		/**
		 * For each run that needs no further attempt, the last due time that it can stand
		 * for.
		 */
		final NavigableMap<Long, Long> settled = new TreeMap<>();

		final Map<Long, Run> finished = new HashMap<>();

		final Map<Long, Integer> failures = new HashMap<>();

		final Map<Long, Integer> storedFailures = new HashMap<>();

		final List<Reading> readings = new ArrayList<>();

		long countsFrom;

		long storedDue;

		long resultStoredAt;

		long lastSettledStart = -1;

		boolean removed;

		Run running;

		Tenant(String key, KeyRules rules, long countsFrom) {
			this.key = key;
			this.position = KeyRange.positionOf(key);
			this.rules = rules;
			this.countsFrom = countsFrom;
		}

		long dueAfter(long time) {
			return this.rules.times().after(this.position, time);
		}

		boolean isSettled(long due) {
			return this.settled.headMap(due, true).values().stream().anyMatch((until) -> until >= due);
		}

	}

}
