package io.leaderelection.simulation;

import java.time.Duration;
import java.time.Instant;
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
import java.util.stream.Stream;

import io.leaderelection.election.scope.TermWork;
import io.leaderelection.jobs.driver.keyed.KeyedScheduler;
import io.leaderelection.jobs.rules.Orders;
import io.leaderelection.jobs.rules.Retries;
import io.leaderelection.jobs.rules.RunOrder;
import io.leaderelection.jobs.rules.keyed.Budget;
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

	static final long REFRESH = 5000;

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

	/** Reruns are for due times up to this, which no schedule gives. */
	private static final long LONG_AGO = 1_000_000;

	final int concurrency;

	/** In some stories, so few bytes that hardly any run can be listed. */
	int budget = Budget.BYTES;

	/** Whether each answer reaches its owner, and each term ends with a handover. */
	boolean undisturbed;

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

	private final List<Long> reruns = new ArrayList<>();

	private long redoneAfter = Long.MAX_VALUE;

	private long emptyUntil;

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
				new Tenant(MANUAL, new KeyRules((position, time) -> Sweep.NEVER, Retries.NONE, null, null, false), 0));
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
		String key = "tenant" + this.tenants.size();
		boolean plain = this.tenants.size() <= 2;
		boolean each = !plain && this.world.chance(0.25);
		this.tenants.put(key, new Tenant(key,
				new KeyRules(anyTimes(), new Retries((int) this.world.between(0, 2), Duration.ofMillis(RETRY_DELAY)),
						this.world.chance(0.3) ? Duration.ofSeconds(2) : null,
						(!plain && !each && this.world.chance(0.2)) ? Duration.ofSeconds(8) : null, each),
				this.undisturbed ? Math.min(countsFrom, this.simulation.latestMillis()) : countsFrom));
	}

	private KeyRules.DueTimes anyTimes() {
		long period = 1000 * this.world.pick(List.of(5L, 10L, 10L, 30L));
		return this.world.chance(0.5) ? KeyRules.every(period) : (position, time) -> (time / period + 1) * period;
	}

	/**
	 * Adds a tenant that is due so long after each reading, and says how to remove it.
	 */
	Runnable addKeyAt(long offset) {
		String key = "tenant" + this.tenants.size();
		KeyRules rules = new KeyRules((position, time) -> ((time - offset) / REFRESH + 1) * REFRESH + offset,
				Retries.NONE, null, null, false);
		this.undisturbed = true;
		this.tenants.put(key, new Tenant(key, rules, this.simulation.latestMillis()));
		return () -> remove(this.tenants.get(key));
	}

	/** Adds a tenant that runs only by the order which follows at once. */
	void addAndOrderKey() {
		String key = "ordered" + this.tenants.size();
		this.tenants.put(key, new Tenant(key, this.tenants.get(MANUAL).rules, 0));
		give(key, null);
	}

	void editKey() {
		Tenant tenant = this.world.pick(List.copyOf(this.tenants.values()));
		if (tenant.isOrdinary()) {
			KeyRules former = tenant.rules;
			tenant.formerTimes.add(former.times());
			tenant.rules = new KeyRules(anyTimes(), former.retries(), former.timeout(), former.catchUpWithin(),
					former.each());
			tenant.countsFrom = Long.MAX_VALUE;
		}
	}

	void removeKey() {
		remove(this.world.pick(List.copyOf(this.tenants.values())));
	}

	private void remove(Tenant tenant) {
		if (tenant.isOrdinary() && !tenant.removed) {
			tenant.removed = true;
			tenant.removedAt = this.simulation.latestMillis();
		}
	}

	void emptySource(long length) {
		this.emptyUntil = this.world.now() + length;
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
		if (this.world.now() < this.emptyUntil) {
			return List.of();
		}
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
		if (this.orderedRunLength == 0 && this.world.chance(0.6)) {
			Long due = this.world.chance(0.5) ? null : LONG_AGO - this.orderedAt.size();
			this.reruns.addAll(Stream.ofNullable(due).toList());
			give(MANUAL, due);
			return;
		}
		server.order(Orders.runKey(JOB), (orders) -> KeyOrder.append(orders, MANUAL,
				KeyedScheduler.progressIn(server.lease(JobServer.ELECTION), JOB), this.simulation.trueMillis()));
	}

	private void give(String key, Long due) {
		RunOrder order = RunOrder.of(key + this.orderedAt.size(), JOB, key,
				(due != null) ? Instant.ofEpochMilli(due) : null);
		this.simulation.server.order(order.name(), (none) -> order.text());
	}

	void refused(String key) {
		require(!this.undisturbed && !key.equals(MANUAL), "an order for a key that exists is refused");
		this.tenants.get(key).removed = true;
	}

	// Time

	/** Looks, a few times a second, for a key that waits beside an idle worker. */
	void watch() {
		for (Tenant tenant : this.tenants.values()) {
			if (!isDueAndHealthy(tenant)
					|| this.simulation.living().stream().noneMatch((each) -> each.couldStart(tenant.key))) {
				tenant.waitsSince = this.world.now();
			}
			require(this.world.now() - tenant.waitsSince < 4 * World.SECOND,
					"a due key waits while a worker is free: " + tenant.key);
		}
		this.world.after(250 * World.MILLI, this::watch);
	}

	private boolean isDueAndHealthy(Tenant tenant) {
		if (!hasBegun() || tenant.removed || tenant.countsFrom == Long.MAX_VALUE || tenant.running != null
				|| (tenant.lastDue > 0 && !tenant.settled.containsKey(tenant.lastDue))) {
			return false;
		}
		long due = tenant
			.dueAfter(Math.max(Math.max(this.firstStoredAt + WATCH_LAG, tenant.countsFrom), tenant.settledUntil));
		// After two deaths it waits for its retry delay, and for other suspects.
		return due < this.simulation.trueMillis() - JobSimulation.MOST_SKEW && !this.simulation.pause.mayHide(due)
				&& this.crashes.stream().filter((crash) -> crash.until() >= tenant.resultStoredAt).count() < 2;
	}

	// Runs

	void redoes(long after) {
		require(this.budget < Budget.BYTES, "runs are redone although there is room to list them");
		this.redoneAfter = Math.min(this.redoneAfter, after);
	}

	Run started(JobReplica replica, String key, long due, TermWork work) {
		this.world.note(replica, "starts " + key, due);
		this.runs++;
		Tenant tenant = this.tenants.get(key);
		Run run = new Run(replica, tenant, due, this.simulation.latestMillis(), this.world.now());
		require(tenant.running == null || !tenant.running.replica.alive, "a key overlaps itself");
		boolean redone = due > this.redoneAfter && tenant.key.startsWith("tenant");
		require(due > tenant.storedDue || due <= LONG_AGO || redone, "a stored run is repeated");
		Run former = tenant.finished.get(due);
		if (former != null && !redone) {
			this.repeats++;
			require(former.replica.troubledUntil >= former.endedAt || this.simulation.hasSwitchedSince(former.endedAt),
					"a handover repeats a finished run");
		}
		if (key.startsWith("tenant")) {
			require(tenant.wasDueAt(due) && due <= run.clock, "a run is for no time that has been due");
			require(!this.undisturbed || due <= tenant.removedAt || due % REFRESH != 0, "a removed key runs");
			require(redone || tenant.rules.catchUpWithin() == null || tenant.dues.contains(due)
					|| due >= replica.wallMillis() - tenant.rules.catchUpWithin().toMillis()
							- JobReplica.TIMINGS.leaseDuration() / World.MILLI,
					"a run starts although it is too late");
			this.simulation.pause.started(replica, tenant.rules.each() ? 0 : due, work, true);
		}
		require(redone || tenant.storedFailures.getOrDefault(due, 0) <= tenant.rules.retries().count(),
				"a run is retried too often");
		tenant.dues.add(due);
		tenant.lastDue = due;
		tenant.waitsSince = this.world.now();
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
			tenant.settle(run.due, run.clock);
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
		tenant.settle(due, oldestOnTime - 1);
	}

	void givenUp(String key, long due) {
		this.world.note("job", "GIVES UP FOR GOOD " + key, due);
		this.givenUp++;
		Tenant tenant = this.tenants.get(key);
		require(this.crashes.stream().filter((crash) -> mayBeADeath(crash, tenant, due)).count() >= 3,
				"a run is given up before its third death");
		require(this.kills == 0 || (key.equals("tenant1") && due == this.poisonedDue),
				"a run is given up for another's deaths");
		tenant.settle(due, this.simulation.latestMillis());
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
				require(tenant.isSettled(due) || (this.simulation.pause.mayHide(due) && !tenant.rules.each()),
						"a due time is lost: " + tenant.key + " at " + due);
			}
		}
		require(this.tenants.values()
			.stream()
			.noneMatch((tenant) -> tenant.key.startsWith("ordered") && !tenant.removed && tenant.settled.isEmpty()),
				"an order for a new key is lost");
		Tenant manual = this.tenants.get(MANUAL);
		require(this.orderedAt.stream().allMatch((at) -> at <= manual.lastSettledStart), "an order for a key is lost");
		require(manual.settled.keySet().containsAll(this.reruns), "a rerun is lost");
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

		final List<KeyRules.DueTimes> formerTimes = new ArrayList<>();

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

		KeyRules rules;

		long countsFrom;

		long settledUntil;

		long lastDue;

		long waitsSince;

		long removedAt = Long.MAX_VALUE;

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

		/** The others have a part in the stories. */
		boolean isOrdinary() {
			return this.key.startsWith("tenant") && !List.of("tenant1", "tenant2").contains(this.key);
		}

		boolean wasDueAt(long time) {
			return dueAfter(time - 1) == time
					|| this.formerTimes.stream().anyMatch((times) -> times.after(this.position, time - 1) == time);
		}

		void settle(long due, long until) {
			this.settled.merge(due, this.rules.each() ? due : until, Math::max);
			this.settledUntil = Math.max(this.settledUntil, this.settled.get(due));
		}

		boolean isSettled(long due) {
			return due <= this.settledUntil
					&& this.settled.headMap(due, true).values().stream().anyMatch((until) -> until >= due);
		}

	}

}
