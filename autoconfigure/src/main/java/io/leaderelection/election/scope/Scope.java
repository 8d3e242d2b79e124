package io.leaderelection.election.scope;

import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;

import io.leaderelection.LeadershipGrantedEvent;
import io.leaderelection.LeadershipRevokedEvent;
import io.leaderelection.LeadershipRevokedEvent.Reason;
import io.leaderelection.ShardGrantedEvent;
import io.leaderelection.ShardRevokedEvent;
import io.leaderelection.election.rules.LeaseTerm;
import io.leaderelection.election.rules.Urgency;
import org.jspecify.annotations.Nullable;

/**
 * The leader or one shard, on this replica. It has one term at a time, and gives each its
 * work, its events and its tasks. Only the loop begins and ends terms.
 */
public final class Scope {

	/** Stands for the leader wherever a number stands for a shard. */
	public static final int LEADER = -1;

	private final int shard;

	private final Owner owner;

	private final EventListeners listeners;

	private final EventQueue events;

	private final TermWork.Stoppers stoppers;

	private final TaskSupervisor supervisor;

	private volatile @Nullable TermWork work;

	private volatile @Nullable LoadedStates state;

	/** Those who hear of the latest term. */
	private EventListeners audience;

	private boolean revoked;

	public Scope(int shard, Owner owner, EventListeners listeners, EventQueue events, TermWork.Stoppers stoppers,
			TaskSupervisor supervisor) {
		this.shard = shard;
		this.owner = owner;
		this.listeners = listeners;
		this.audience = listeners;
		this.events = events;
		this.stoppers = stoppers;
		this.supervisor = supervisor;
	}

	/** Begins a term. The last one's work has stopped. */
	public TermWork grant(LeaseTerm term) {
		return grant(term, List.of());
	}

	/** As {@link #grant(LeaseTerm)}, with states to load before anything else. */
	public TermWork grant(LeaseTerm term, List<NamedState<?>> states) {
		TermWork granted = new TermWork(term, this.stoppers, this.events::interrupt,
				() -> this.owner.workStopped(this));
		LoadedStates loading = states.isEmpty() ? null : new LoadedStates(this, granted, this.supervisor, this.events);
		EventListeners told = (loading != null) ? bothEventsOrNeither(term) : this.listeners;
		this.revoked = false;
		this.audience = told;
		this.state = loading;
		this.work = granted;
		granted.whenLoaded(() -> this.events.publish(told,
				isLeader() ? new LeadershipGrantedEvent(term) : new ShardGrantedEvent(this.shard, term)));
		if (loading != null) {
			loading.load(states);
		}
		return granted;
	}

	/**
	 * A term can be revoked before its state is loaded, and so before it is announced.
	 */
	private EventListeners bothEventsOrNeither(LeaseTerm term) {
		AtomicBoolean announced = new AtomicBoolean();
		return (event) -> {
			if (event instanceof ShardGrantedEvent && term.shouldContinue()) {
				announced.set(true);
			}
			return announced.get() ? this.listeners.callsFor(event) : List.of();
		};
	}

	/** What the latest term has loaded, if this thread is in that term's work. */
	public <T> T stateOf(NamedState<T> wanted, String key) {
		LoadedStates current = this.state;
		if (current == null) {
			throw wanted.refusal(key);
		}
		return current.get(wanted, key);
	}

	/** Keeps a task running for the rest of a term. Any thread may call it. */
	public SupervisedTask start(NamedTask task, TermWork work) {
		SupervisedTask supervised = new SupervisedTask(task, this, work, this.supervisor, null);
		work.whenLoaded(() -> this.supervisor.start(supervised, 0));
		return supervised;
	}

	/** Tells the listeners, and says whether this was the term's first revocation. */
	public boolean revoke(Reason reason) {
		TermWork ending = this.work;
		if (ending == null || this.revoked) {
			return false;
		}
		this.revoked = true;
		ending.revoked();
		this.events.publish(this.audience, isLeader() ? new LeadershipRevokedEvent(ending.term(), reason)
				: new ShardRevokedEvent(this.shard, ending.term(), reason));
		this.events.execute(ending::revokedEventDelivered);
		return true;
	}

	public void interrupt(Urgency urgency) {
		Objects.requireNonNull(this.work).interrupt(urgency);
	}

	/** Interrupts the work, and calls none of the application's code again. */
	public void abandon() {
		this.events.close();
		TermWork current = this.work;
		if (current != null) {
			current.term().end();
			current.interrupt(Urgency.OVERDUE);
			current.revokedEventDelivered();
		}
	}

	/**
	 * Hands the latest term over, unless it is over. Any thread may call it.
	 * @param backOff for how many nanoseconds not to take another
	 */
	public void stepDown(long backOff) {
		TermWork current = this.work;
		if (current != null) {
			stepDown(current.term(), backOff, "a step-down was requested");
		}
	}

	/** As {@link #stepDown(long)}, for one term. */
	public void stepDown(LeaseTerm term, long backOff, String cause) {
		term.beginDrain();
		this.owner.stepDown(this, term, backOff, cause);
	}

	/** Stops waiting for the threads that are themselves waiting for the shutdown. */
	public void excuse(Predicate<Thread> threads) {
		TermWork current = this.work;
		if (current != null) {
			current.excuse(threads);
		}
		this.events.excuse(threads);
	}

	/** The work of the latest term, which may be over. */
	public @Nullable TermWork work() {
		return this.work;
	}

	public boolean isWorking() {
		TermWork current = this.work;
		return current != null && !current.hasStopped();
	}

	public boolean isUnloading() {
		TermWork current = this.work;
		return current != null && current.isUnloading() && !current.hasStopped();
	}

	Owner owner() {
		return this.owner;
	}

	/** Names what still runs, for a log line. */
	public String describeWork() {
		return Objects.requireNonNull(this.work).describe() + ofShard();
	}

	/** What a log line adds to the name of a piece of work. */
	String ofShard() {
		return isLeader() ? "" : " of shard " + this.shard;
	}

	public int shard() {
		return this.shard;
	}

	public boolean isLeader() {
		return this.shard == LEADER;
	}

	/**
	 * The driver whose rules give a scope its terms. Any thread may call it.
	 */
	public interface Owner {

		void stepDown(Scope scope, LeaseTerm term, long backOff, String cause);

		/**
		 * A shard's task has failed, and will be restarted.
		 * @param repeated whether it had failed just before, too
		 * @param proof how long its next run must last for it to count as sound
		 */
		default void taskFailed(Scope scope, LeaseTerm term, boolean repeated, long restartAt, long proof) {
		}

		/** All work of the revoked term, listeners included, has ended. */
		void workStopped(Scope scope);

	}

}
