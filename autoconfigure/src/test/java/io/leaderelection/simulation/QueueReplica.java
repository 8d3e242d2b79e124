package io.leaderelection.simulation;

import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

import io.leaderelection.Term;
import io.leaderelection.election.concurrent.WallTimer;
import io.leaderelection.election.rules.Failure;
import io.leaderelection.election.rules.LeaseRecord;
import io.leaderelection.election.rules.Observation;
import io.leaderelection.election.rules.Reply;
import io.leaderelection.election.rules.Timings;
import io.leaderelection.election.scope.Scope;
import io.leaderelection.election.scope.TermWork;
import io.leaderelection.election.scope.WorkPermit;
import io.leaderelection.queue.driver.BoardStore;
import io.leaderelection.queue.driver.Ownership;
import io.leaderelection.queue.driver.QueueCode;
import io.leaderelection.queue.driver.QueueDriver;
import io.leaderelection.simulation.QueueSimulation.Change;

/**
 * A replica's production {@link QueueDriver}, with an imaginary informer and handler.
 */
final class QueueReplica implements QueueCode, Ownership, WallTimer, BoardStore {

	final StarterReplica process;

	final QueueDriver driver;

	boolean stoppedBesideALateRenewal;

	private final QueueSimulation simulation;

	private final World world;

	/** The latest change that this replica knows of, for each key. */
	private final Map<String, Change> cache = new TreeMap<>();

	/** The terms that the queue has been told of. */
	private final Set<TermWork> told = new HashSet<>();

	private long stoppedAt = -1;

	private boolean synced;

	private long lastEventAt;

	private Runnable[] interruptOfNextRun;

	QueueReplica(QueueSimulation simulation, StarterReplica process) {
		this.simulation = simulation;
		this.process = process;
		this.world = process.world;
		this.driver = new QueueDriver("objects", (int) this.world.between(1, 4), this, process.election, this, this,
				this);
		process.beforeExit = (exit) -> {
			if (this.stoppedAt < 0) {
				this.stoppedAt = this.world.now();
				Timings timings = process.node.timings;
				long age = process.election.renewalAge().orElse(Duration.ZERO).toNanos();
				this.stoppedBesideALateRenewal = process.election.currentLeader().isPresent()
						&& age > timings.retryPeriod() && age < timings.renewDeadline();
				this.driver.beginLastPost();
				exitOncePosted(exit);
			}
		};
	}

	private void exitOncePosted(Runnable exit) {
		later(10 * World.MILLI, (this.driver.hasPosted() || this.world.now() > this.stoppedAt + 2 * World.SECOND) ? exit
				: () -> exitOncePosted(exit));
	}

	/** A read and a write over the node's link, as the real store makes them. */
	@Override
	public void change(UnaryOperator<String> change, Consumer<Reply> answered) {
		this.simulation.tried();
		boolean[] over = { false };
		Consumer<Reply> once = (reply) -> this.process.onThread(() -> {
			if (!over[0]) {
				over[0] = true;
				answered.accept(reply);
			}
		});
		later(2 * this.process.node.timings.requestTimeout(),
				() -> once.accept(new Failure(Failure.Kind.FAILED, "no answer")));
		ApiServer server = this.process.simulation.server;
		this.process.call(server::read, (read) -> this.process.onThread(() -> {
			if (over[0] || !(read instanceof Observation seen) || seen.lease() == null) {
				once.accept(new Failure(Failure.Kind.FAILED, "not read"));
				return;
			}
			String stored = seen.lease().orders().get(LeaseRecord.QUEUES);
			String text = change.apply(stored);
			if (Objects.equals(stored, text)) {
				once.accept(read);
			}
			else {
				this.process.call(() -> {
					Reply reply = server.order(this.process, ApiServer.Stored.of(seen.lease()), LeaseRecord.QUEUES,
							text);
					if (reply instanceof Observation) {
						this.simulation.posted(text);
					}
					return reply;
				}, once);
			}
		}));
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
			this.world.after(Simulation.DEFAULTS.leaseDuration(), () -> {
				Change known = this.cache.get(change.key());
				if (this.process.alive && (known == null || known.version() < change.version())) {
					this.simulation.lagsOn(change);
				}
			});
		}
	}

	private void see(Change change) {
		this.cache.put(change.key(), change);
		this.simulation.saw(this, change);
		this.driver.add(change.key(), Duration.ZERO);
	}

	boolean hasSeenAndOwns(Change change) {
		TermWork work = workOf(change.key());
		return change.equals(this.cache.get(change.key())) && this.told.contains(work) && work.isOpen();
	}

	/** Whether it has come to the end of a graceful stop. */
	boolean hasStopped() {
		return this.stoppedAt >= 0;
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
		// To find no object is to see its deletion.
		Change read = this.cache.getOrDefault(key, this.simulation.deletionOf(key));
		QueueSimulation.Run run = this.simulation.began(this, key, term);
		Runnable end = () -> {
			if (this.simulation.ended(run)) {
				boolean fails = this.simulation.fails(key);
				// A handler that is told to stop returns as if it had done its work.
				if (!fails && term.shouldContinue()) {
					this.simulation.reconciled(read);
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
