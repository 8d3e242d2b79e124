package io.leaderelection.simulation;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

import io.leaderelection.Term;
import io.leaderelection.queue.rules.Board;

/**
 * Objects that change and are deleted, under a queue on every replica. No key may run on
 * two replicas, and each key's last change must be reconciled, although one key always
 * fails.
 * <p>
 * One deletion is excused: it never reached the Lease, and each replica that saw it in
 * time has died. In a gentle seed, with only step-downs and rolling updates, a replica
 * that stops must tell the others, unless a renewal is late. One that has reached the
 * Lease is excused only if an informer was a lease duration behind with it.
 */
final class QueueSimulation {

	private static final String POISON = "key0";

	private static final long GLANCE = 100 * World.MILLI;

	private final Simulation simulation;

	private final World world;

	private final boolean gentle;

	private final Map<Node, QueueReplica> replicas = new HashMap<>();

	private final Map<String, Change> objects = new TreeMap<>();

	private final Set<Change> reconciled = new HashSet<>();

	/** Who has seen each deletion, within a lease duration of it. */
	private final Map<Change, List<QueueReplica>> witnesses = new HashMap<>();

	private final Set<Change> posted = new HashSet<>();

	private final Set<Change> laggedOn = new HashSet<>();

	private final List<Run> runs = new ArrayList<>();

	private final Tally tally = new Tally();

	private Set<String> onBoard = Set.of();

	private long lastTryAt;

	private long versions;

	QueueSimulation(long seed, StringBuilder history) {
		this.gentle = seed % 3 == 0;
		boolean withShards = seed % 2 == 0;
		this.simulation = new Simulation(seed, this.gentle ? Profile.HEALTHY : Profile.UNTAMPERED, withShards, history);
		this.world = this.simulation.world;
		this.world.allowMoreEvents(200_000);
		this.simulation.hasRandomWork = !this.gentle;
		for (long i = this.world.between(2, 4); i > 0; i--) {
			Node node = new Node(this.world, "pod" + i, Simulation.DEFAULTS, 1, false);
			if (this.gentle) {
				node.restartDelay = () -> 0;
			}
			this.simulation.nodes.add(node);
		}
	}

	/** Returns the invariant that was broken, or {@code null}. */
	String play() {
		this.simulation.nodes.forEach((node) -> this.simulation.startContainer(node, 0));
		this.world.after(0, this::glance);
		this.world.after(World.SECOND, this::changeSome);
		if (this.gentle) {
			this.world.after(5 * World.SECOND, this::move);
		}
		else {
			this.world.after(World.SECOND, new Nemesis(this.simulation)::start);
			if (this.simulation.shards != null) {
				this.world.after(2 * World.SECOND, new ShardNemesis(this.simulation)::start);
			}
		}
		this.world.runUntil(this.world.calmAt + 20 * World.SECOND);
		long deadline = this.world.calmAt + 200 * World.SECOND;
		while (this.world.now() < deadline && this.world.violation() == null
				&& (firstLost().isPresent() || !isAtRest())) {
			this.world.runUntil(this.world.now() + World.SECOND);
		}
		firstLost().ifPresent((change) -> require(false, change + " was never reconciled"));
		require(isAtRest(), "the board does not come to rest: " + this.onBoard);
		return this.world.violation();
	}

	private Optional<Change> firstLost() {
		return this.objects.values()
			.stream()
			.filter((change) -> !change.key().equals(POISON) && !this.reconciled.contains(change) && !isExcused(change))
			.findFirst();
	}

	private boolean isExcused(Change change) {
		if (replicas().stream().anyMatch((replica) -> replica.hasSeenAndOwns(change))) {
			return false;
		}
		if (this.posted.contains(change)) {
			return this.laggedOn.contains(change);
		}
		return change.deletes() && this.witnesses.getOrDefault(change, List.of())
			.stream()
			.noneMatch((witness) -> witness.process.alive || (this.gentle && !witness.stoppedBesideALateRenewal));
	}

	void saw(QueueReplica replica, Change change) {
		if (change.deletes() && !replica.hasStopped()
				&& this.world.now() - change.at() < Simulation.DEFAULTS.leaseDuration()) {
			this.witnesses.computeIfAbsent(change, (same) -> new ArrayList<>()).add(replica);
		}
	}

	/** Gives {@code null} while the object exists. */
	Change deletionOf(String key) {
		Change latest = this.objects.get(key);
		return latest.deletes() ? latest : null;
	}

	void lagsOn(Change change) {
		this.laggedOn.add(change);
	}

	void tried() {
		this.lastTryAt = this.world.now();
		this.tally.add("tries to change the board", 1);
	}

	void posted(String board) {
		require(board.length() <= Board.BYTES, "the board is too large");
		this.onBoard = new Board(board).keysOf("objects").keySet();
		this.onBoard.stream().map(this.objects::get).filter(Change::deletes).forEach(this.posted::add);
	}

	/** Nothing but the key that always fails stays in the Lease, and requests end. */
	private boolean isAtRest() {
		return Set.of(POISON).containsAll(this.onBoard) && this.world.now() - this.lastTryAt > 20 * World.SECOND;
	}

	private List<QueueReplica> replicas() {
		return this.simulation.nodes.stream()
			.map(this.replicas::get)
			.filter((replica) -> replica != null && replica.process.alive)
			.toList();
	}

	private void glance() {
		for (Node node : this.simulation.nodes) {
			QueueReplica known = this.replicas.get(node);
			if (node.replica instanceof StarterReplica process && (known == null || known.process != process)) {
				QueueReplica replica = new QueueReplica(this, process);
				this.replicas.put(node, replica);
				this.world.after(this.gentle ? 0 : this.world.between(0, 2 * World.SECOND),
						() -> process.onThread(() -> replica.sync(this.objects.values())));
			}
		}
		replicas().forEach((replica) -> replica.process.onThread(replica::followElection));
		this.world.after(GLANCE, this::glance);
	}

	/** A deleted key stays deleted, so that no later event makes up for a lost one. */
	private void changeSome() {
		if (this.world.isCalm()) {
			return;
		}
		for (long i = this.world.between(1, 12); i > 0; i--) {
			List<Change> living = this.objects.values().stream().filter((change) -> !change.deletes()).toList();
			boolean creates = living.size() < 40;
			String key = creates ? "key" + this.versions : this.world.pick(living).key();
			Change change = new Change(key, this.versions++, !creates && this.world.chance(0.15), this.world.now());
			this.objects.put(key, change);
			this.world.note("the API server", "stores", change);
			this.tally.add("deletions", change.deletes() ? 1 : 0);
			replicas().forEach((replica) -> replica.watch(change, replica.process.node.latency()));
		}
		this.world.after(this.world.between(0, 2 * World.SECOND), this::changeSome);
	}

	/** A successor that has only just started knows of no deletion. */
	private void move() {
		if (this.world.isCalm()) {
			return;
		}
		Replica replica = this.world.pick(this.simulation.nodes).replica;
		if (this.simulation.shards != null && this.world.chance(0.2)) {
			this.simulation.shards.deployAnother();
		}
		if (this.world.chance(0.7)) {
			replica.shutDown();
		}
		else {
			replica.stepDown();
		}
		this.world.after(this.world.between(0, 3 * World.SECOND), this::move);
	}

	long lengthOfRun() {
		return (!this.gentle && this.world.chance(0.01)) ? this.world.faultLength()
				: this.world.between(0, 200 * World.MILLI);
	}

	boolean fails(String key) {
		return key.equals(POISON) || (!this.gentle && !this.world.isCalm() && this.world.chance(0.1));
	}

	Run began(QueueReplica replica, String key, Term term) {
		this.world.note(replica.process, "handles", key);
		require(term.isValid(), key + " starts on an ended term");
		this.runs.removeIf((run) -> !run.replica().process.alive);
		// Only a paused process cannot heed the interrupt of a loss.
		require(this.runs.stream()
			.noneMatch((other) -> other.key().equals(key) && (other.replica() == replica || other.term().isValid()
					|| other.replica().process.whyWorkMayOverlap(false, false) != Limit.PAUSE)),
				key + " runs twice at once");
		Run run = new Run(replica, key, term, this.versions++);
		this.runs.add(run);
		this.tally.add("runs", 1);
		return run;
	}

	/** Says whether the run was still going. */
	boolean ended(Run run) {
		return this.runs.remove(run);
	}

	void reconciled(Change change) {
		this.world.note("a handler", "has reconciled", change);
		this.reconciled.add(change);
	}

	void require(boolean condition, String violation) {
		if (!condition) {
			this.world.fail(violation);
		}
	}

	Tally tally() {
		this.tally.add("seeds", 1);
		this.objects.values()
			.stream()
			.filter((change) -> !change.key().equals(POISON) && !this.reconciled.contains(change))
			.forEach((change) -> {
				this.tally.add("deletions excused", 1);
				this.tally.add(this.posted.contains(change) ? "excused for an informer's lag"
						: this.witnesses.containsKey(change) ? "excused as all who saw it died"
								: "excused as nobody saw it in time",
						1);
			});
		return this.tally;
	}

	record Change(String key, long version, boolean deletes, long at) {
	}

	record Run(QueueReplica replica, String key, Term term, long number) {
	}

}
