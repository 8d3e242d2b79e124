package io.leaderelection.simulation;

import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;

import io.leaderelection.Term;
import io.leaderelection.election.concurrent.WallTimer;
import io.leaderelection.election.scope.Scope;
import io.leaderelection.election.scope.TermWork;
import io.leaderelection.election.scope.WorkPermit;
import io.leaderelection.queue.driver.Ownership;
import io.leaderelection.queue.driver.QueueCode;
import io.leaderelection.queue.driver.QueueDriver;
import io.leaderelection.simulation.QueueSimulation.Change;

/**
 * A replica's production {@link QueueDriver}, with an imaginary informer and handler.
 */
final class QueueReplica implements QueueCode, Ownership, WallTimer {

	final StarterReplica process;

	final QueueDriver driver;

	private final QueueSimulation simulation;

	private final World world;

	/** The latest change that this replica knows of, for each key. */
	private final Map<String, Change> cache = new TreeMap<>();

	/** The terms that the queue has been told of. */
	private final Set<TermWork> told = new HashSet<>();

	private final Set<Change> seen = new HashSet<>();

	private boolean synced;

	private long lastEventAt;

	private Runnable[] interruptOfNextRun;

	QueueReplica(QueueSimulation simulation, StarterReplica process) {
		this.simulation = simulation;
		this.process = process;
		this.world = process.world;
		this.driver = new QueueDriver("objects", (int) this.world.between(1, 4), this, process.election, this, this);
	}

	/** A first list has no deleted object. */
	void sync(Collection<Change> objects) {
		this.synced = true;
		objects.stream().filter((change) -> !change.deletes()).forEach(this::see);
	}

	void watch(Change change, long lag) {
		if (this.synced) {
			this.lastEventAt = Math.max(this.lastEventAt, this.world.now() + lag);
			later(this.lastEventAt - this.world.now(), () -> see(change));
		}
	}

	private void see(Change change) {
		this.cache.put(change.key(), change);
		this.seen.add(change);
		this.driver.add(change.key(), Duration.ZERO);
	}

	boolean hasSeen(Change change) {
		return this.seen.contains(change);
	}

	/** Stands for the task that opens each term, and for the observers' thread. */
	void followElection() {
		this.driver.changed(this.process.election.status());
		for (Scope scope : this.process.election.scopes()) {
			TermWork work = scope.work();
			if (scope.isLeader() != this.process.hasShards() && work != null && work.isOpen() && this.told.add(work)) {
				this.driver.gained(work);
			}
		}
	}

	boolean owns(String key) {
		TermWork work = workOf(key);
		return this.process.alive && this.told.contains(work) && work.isOpen();
	}

	@Override
	public TermWork workOf(String key) {
		return this.process.hasShards() ? this.process.shards.sharding.workOf(key) : this.process.election.work();
	}

	@Override
	public Collection<String> keys() {
		if (!this.synced) {
			throw new IllegalStateException("not synced");
		}
		return this.cache.values().stream().filter((change) -> !change.deletes()).map(Change::key).toList();
	}

	@Override
	public WorkPermit adopt(TermWork work) {
		Runnable[] interrupt = new Runnable[1];
		this.interruptOfNextRun = interrupt;
		return work.adopt("the queue", () -> interrupt[0].run());
	}

	@Override
	public void handle(String key, Term term, Consumer<Throwable> ended) {
		this.simulation.require(this.synced, "a key runs before the cache has synced");
		Change read = this.cache.get(key);
		QueueSimulation.Run run = this.simulation.began(this, key, term);
		boolean inHandover = !workOf(key).isOpen();
		Runnable end = () -> {
			if (this.simulation.ended(run)) {
				boolean fails = this.simulation.fails(key);
				// A handler that is told to stop returns as if it had done its work.
				if (!fails && term.shouldContinue()) {
					this.simulation.reconciled(read);
				}
				if (inHandover && !term.shouldContinue()) {
					this.simulation.ranOutOfTime(this);
				}
				ended.accept(fails ? new IllegalStateException("pretended") : null);
			}
		};
		this.interruptOfNextRun[0] = end;
		later(this.simulation.lengthOfRun(), end);
	}

	@Override
	public Instant now() {
		return this.process.node.wallClock();
	}

	@Override
	public Runnable after(Duration delay, Runnable action) {
		boolean[] cancelled = { false };
		later(delay.toNanos(), () -> {
			if (!cancelled[0]) {
				action.run();
			}
		});
		return () -> cancelled[0] = true;
	}

	@Override
	public void clear() {
		throw new UnsupportedOperationException();
	}

	private void later(long delay, Runnable action) {
		this.world.after(delay, () -> this.process.onThread(action));
	}

}
