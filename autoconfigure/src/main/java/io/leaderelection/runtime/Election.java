package io.leaderelection.runtime;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

import org.jspecify.annotations.Nullable;

import io.leaderelection.LeaderTask;
import io.leaderelection.Term;
import io.leaderelection.election.ElectionStatus;
import io.leaderelection.election.LeaseStore;
import io.leaderelection.election.Timings;

/**
 * A replica's election, which can be started and stopped any number of times.
 */
public final class Election {

	private static final Duration GRACE = Duration.ofSeconds(4);

	private final ElectionSettings settings;

	private final LeaseStore store;

	private final Callbacks callbacks;

	private final LongSupplier clock;

	private volatile @Nullable ElectionLoop loop;

	private volatile boolean running;

	/**
	 * Creates an election that has not started.
	 * @param clock monotonic nanoseconds from zero, such as {@link #monotonicClock()}
	 */
	public Election(ElectionSettings settings, LeaseStore store, Consumer<Object> publisher, LongSupplier clock) {
		this.settings = settings;
		this.store = store;
		this.callbacks = new Callbacks(publisher);
		this.clock = clock;
	}

	public static LongSupplier monotonicClock() {
		long origin = System.nanoTime();
		return () -> System.nanoTime() - origin;
	}

	public void addObserver(ElectionObserver observer) {
		this.callbacks.add(observer);
	}

	public synchronized void start(List<LeaderTask> tasks) {
		if (this.running) {
			return;
		}
		if (isWorking()) {
			throw new IllegalStateException(
					"The election cannot start again while earlier leader work is still running");
		}
		ElectionLoop started = new ElectionLoop(this.settings, this.store, this.callbacks,
				new TaskRunner(tasks, this.settings.timings(), this.clock), this.clock);
		this.loop = started;
		this.running = true;
		started.start();
	}

	/**
	 * Drains and releases, and returns when that is over or has timed out.
	 */
	public synchronized void stop() {
		ElectionLoop current = this.loop;
		if (this.running && current != null) {
			this.running = false;
			Timings timings = this.settings.timings();
			current.stop(GRACE.plusNanos(timings.drainTimeout() + timings.requestTimeout()));
			this.callbacks.flushObservers(GRACE);
		}
	}

	public boolean isRunning() {
		return this.running;
	}

	public boolean isLeader() {
		TermWork work = work();
		return work != null && work.isOpen();
	}

	public Optional<Term> currentTerm() {
		TermWork work = work();
		return (work != null && work.isOpen()) ? Optional.of(work.term()) : Optional.empty();
	}

	public Optional<String> currentLeader() {
		return Optional.ofNullable(status().leader());
	}

	public String identity() {
		return this.settings.identity();
	}

	public void stepDown() {
		ElectionLoop current = this.loop;
		TermWork work = work();
		if (current != null && work != null) {
			current.stepDown(work, 0, "a step-down was requested");
		}
	}

	/**
	 * The work of the latest term, which may be over.
	 */
	public @Nullable TermWork work() {
		ElectionLoop current = this.loop;
		return (current != null) ? current.work() : null;
	}

	boolean isWorking() {
		TermWork work = work();
		return work != null && !work.hasStopped();
	}

	public ElectionStatus status() {
		ElectionLoop current = this.loop;
		return (current != null) ? current.status() : ElectionStatus.NOT_STARTED;
	}

	public boolean isLoopBroken() {
		ElectionLoop current = this.loop;
		return current != null && current.isBroken();
	}

	/**
	 * How long ago this replica saw any holder renew the Lease.
	 */
	public Optional<Duration> renewalAge() {
		long renewedAt = status().renewedAt();
		return (renewedAt < 0) ? Optional.empty() : Optional.of(Duration.ofNanos(now() - renewedAt));
	}

	public long now() {
		return this.clock.getAsLong();
	}

	public ElectionSettings settings() {
		return this.settings;
	}

	boolean flushEvents(Duration limit) {
		return this.callbacks.flushEvents(limit);
	}

}
