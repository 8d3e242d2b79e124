package io.leaderelection.consumers.adapter;

import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

import io.leaderelection.election.concurrent.Threads;
import io.leaderelection.election.scope.TermWork;
import io.leaderelection.election.scope.WorkPermit;
import org.jspecify.annotations.Nullable;

/**
 * The calls that a component's threads are making into the application. A container's own
 * word will not do: it says "stopped" after a time-out or a dropped connection while its
 * listener runs on, and may never say so after a failed commit.
 */
public final class CallsInFlight {

	private final Map<Thread, Optional<WorkPermit>> inFlight = new ConcurrentHashMap<>();

	private boolean open;

	private String name = "";

	private @Nullable TermWork work;

	/**
	 * Admits calls from now on.
	 * @param work absent if the task was called directly, as by a unit test
	 */
	public synchronized void open(String name, @Nullable TermWork work) {
		this.name = name;
		this.work = work;
		this.open = true;
	}

	/** Admits no more calls, and returns when the last has ended. */
	public void close() {
		synchronized (this) {
			this.open = false;
		}
		awaitNone();
	}

	void awaitNone() {
		boolean none = false;
		while (!none) {
			none = Threads.await(this::isIdle, Duration.ofMinutes(1));
		}
	}

	// The term excuses a call that is itself waiting for the application to shut down.
	private boolean isIdle() {
		return this.inFlight.values().stream().allMatch((permit) -> permit.filter(WorkPermit::hasEnded).isPresent());
	}

	/**
	 * Counts this thread until it leaves, and says whether it may make a call. It may in
	 * a drain, since the message has been taken by then, but not once calls are cut
	 * short.
	 */
	synchronized boolean enter() {
		TermWork term = this.work;
		if (term != null && term.isCutShort()) {
			return false;
		}
		if (this.open && !isInside()) {
			WorkPermit permit = (term != null) ? term.adoptThisThread(this.name) : null;
			if (term == null || permit != null) {
				this.inFlight.put(Thread.currentThread(), Optional.ofNullable(permit));
			}
		}
		return isInside();
	}

	/**
	 * Whether calls are being interrupted. One that ends now does not count as done, even
	 * if it returns, since a listener or its error handler may have hidden the failure.
	 */
	synchronized boolean isCutShort() {
		// One that has itself shut the application down would do so on the next leader.
		boolean excused = permitOfThisThread().filter(WorkPermit::hasEnded).isPresent();
		return !excused && this.work != null && this.work.isCutShort();
	}

	/** Whether a call that began now would be refused. */
	synchronized boolean refuses() {
		return !this.open || isCutShort();
	}

	boolean isInside() {
		return this.inFlight.containsKey(Thread.currentThread());
	}

	/** Does nothing if this thread is not counted. */
	void leave() {
		permitOfThisThread().ifPresent(WorkPermit::close);
		this.inFlight.remove(Thread.currentThread());
	}

	private Optional<WorkPermit> permitOfThisThread() {
		return this.inFlight.getOrDefault(Thread.currentThread(), Optional.empty());
	}

	synchronized String refusal() {
		return "This replica no longer runs " + this.name + ", so it has refused a message";
	}

}
