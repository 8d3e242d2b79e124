package io.leaderelection.runtime;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import io.leaderelection.LeaderChangedEvent;
import io.leaderelection.LeadershipGrantedEvent;
import io.leaderelection.LeadershipRevokedEvent;
import io.leaderelection.LeadershipRevokedEvent.Reason;
import io.leaderelection.election.ElectionStatus;
import io.leaderelection.election.Elector;
import io.leaderelection.election.ElectorActions;
import io.leaderelection.election.LeaseStore;
import io.leaderelection.election.LeaseTerm;
import io.leaderelection.election.Request;
import io.leaderelection.election.Timings;

/**
 * Drives one {@link Elector} from start to stop, on a thread that does no I/O, writes no
 * log and runs none of the application's code. That is why revocation is never late.
 */
final class ElectionLoop implements ElectorActions {

	private static final Logger logger = LoggerFactory.getLogger(ElectionLoop.class);

	/** Beyond the slowest client set-up, and far beyond any step. */
	private static final long STUCK_AFTER = 30 * Timings.SECOND;

	private final Elector elector;

	private final StoreCalls store;

	private final Callbacks callbacks;

	private final TaskRunner tasks;

	private final LongSupplier clock;

	private final Executor canceller = Threads.parallel("cancel");

	private final BlockingQueue<LongConsumer> inputs = new LinkedBlockingQueue<>();

	/** Held back until the step's status is published, so that listeners see it. */
	private final List<Runnable> afterStep = new ArrayList<>();

	private final CountDownLatch ended = new CountDownLatch(1);

	private volatile @Nullable TermWork work;

	private volatile ElectionStatus status = ElectionStatus.NOT_STARTED;

	private volatile long lastStepAt;

	private volatile boolean crashed;

	private boolean revocationOwed;

	ElectionLoop(ElectionSettings settings, LeaseStore store, Callbacks callbacks, TaskRunner tasks,
			LongSupplier clock) {
		this.elector = new Elector(settings.identity(), settings.timings(), settings.rejoins(), clock, this);
		this.store = new StoreCalls(store);
		this.callbacks = callbacks;
		this.tasks = tasks;
		this.clock = clock;
		this.lastStepAt = clock.getAsLong();
		if (settings.needsPermit()) {
			this.elector.permitUntil(0);
		}
	}

	void start() {
		this.callbacks
			.observe((observer) -> observer.started((input) -> this.inputs.add((now) -> input.accept(this.elector))));
		Thread thread = Threads.named("loop").newThread(this::run);
		// A follower with no web server has nothing else to keep its JVM alive.
		thread.setDaemon(false);
		thread.start();
	}

	private void run() {
		try {
			this.store.open();
			long wakeAt = step();
			while (this.status.phase() != ElectionStatus.Phase.STOPPED) {
				LongConsumer input = this.inputs.poll(Math.min(wakeAt - this.clock.getAsLong(), Timings.SECOND),
						TimeUnit.NANOSECONDS);
				for (; input != null; input = this.inputs.poll()) {
					input.accept(this.clock.getAsLong());
				}
				wakeAt = step();
			}
		}
		catch (Throwable ex) {
			crash(ex);
		}
		finally {
			this.store.closeWatch();
			this.callbacks.observe(ElectionObserver::stopped);
			this.ended.countDown();
		}
	}

	private long step() {
		long now = this.clock.getAsLong();
		long wakeAt = this.elector.advance(now);
		this.lastStepAt = now;
		publish(this.elector.status(now));
		return wakeAt;
	}

	private void publish(ElectionStatus next) {
		ElectionStatus previous = this.status;
		this.status = next;
		while (!this.afterStep.isEmpty()) {
			this.afterStep.remove(0).run();
		}
		if (!Objects.equals(previous.leader(), next.leader())) {
			this.callbacks.publish(new LeaderChangedEvent(next.leader()));
		}
		if (!previous.equals(next)) {
			this.callbacks.observe((observer) -> observer.changed(next));
		}
	}

	private void crash(Throwable cause) {
		this.crashed = true;
		TermWork current = this.work;
		if (current != null) {
			current.term().end();
			current.abort();
		}
		if (this.revocationOwed) {
			revoke(Reason.LOST, "the election loop died");
		}
		publish(ElectionStatus.NOT_STARTED);
		logger.error("The election loop died; liveness is down", cause);
	}

	@Override
	public void send(Request request) {
		this.store.execute(request, (reply) -> this.inputs.add((now) -> this.elector.replied(request, reply, now)));
	}

	@Override
	public void watch(long watchId, long afterVersion) {
		this.afterStep.add(() -> this.store.replaceWatch(afterVersion,
				(report) -> this.inputs.add((now) -> this.elector.watched(watchId, report, now))));
	}

	@Override
	public void grant(LeaseTerm term) {
		TermWork granted = new TermWork(term, this.canceller, () -> this.inputs.add(this.elector::workStopped));
		this.work = granted;
		this.revocationOwed = true;
		this.afterStep.add(() -> {
			this.callbacks.publish(new LeadershipGrantedEvent(term));
			this.tasks.start(granted, (backOff) -> stepDown(granted, backOff, "a leader task failed"));
			this.callbacks.observe((observer) -> observer.granted(term));
		});
	}

	@Override
	public void revoke(Reason reason, String cause) {
		TermWork revoked = Objects.requireNonNull(this.work);
		revoked.drain();
		this.revocationOwed = false;
		this.afterStep.add(() -> {
			this.callbacks.publish(new LeadershipRevokedEvent(revoked.term(), reason), revoked::revokedEventDelivered);
			this.callbacks.observe((observer) -> observer.revoked(revoked.term(), reason, cause));
		});
	}

	@Override
	public void abortWork() {
		Objects.requireNonNull(this.work).abort();
	}

	@Override
	public void renewed(long latency, boolean success) {
		this.callbacks.observe((observer) -> observer.renewed(Duration.ofNanos(latency), success));
	}

	void stepDown(TermWork of, long backOff, String cause) {
		of.close();
		this.inputs.add((now) -> {
			if (of.equals(this.work)) {
				this.elector.stepDown(backOff, cause, now);
			}
		});
	}

	void stop(Duration limit) {
		this.inputs.add(this.elector::shutDown);
		if (!Threads.await(this.ended, limit)) {
			logger.warn("The election did not stop in time; the Lease is left to expire");
		}
	}

	@Nullable TermWork work() {
		return this.work;
	}

	ElectionStatus status() {
		return this.status;
	}

	boolean isBroken() {
		return this.crashed || (this.ended.getCount() > 0 && this.clock.getAsLong() - this.lastStepAt > STUCK_AFTER);
	}

}
