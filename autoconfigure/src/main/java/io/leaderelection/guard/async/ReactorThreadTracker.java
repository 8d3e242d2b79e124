package io.leaderelection.guard.async;

import java.util.List;

import io.leaderelection.election.scope.WorkPermit;
import org.jspecify.annotations.Nullable;
import reactor.core.CoreSubscriber;
import reactor.core.Scannable;
import reactor.core.scheduler.Schedulers;

/**
 * Counts a thread as leader work while it runs the code of a guarded subscription. That
 * code may block on one of Reactor's schedulers, where a cancellation does not end it.
 */
public final class ReactorThreadTracker {

	/** The subscriptions whose code this thread is in, the innermost first. */
	private static final ThreadLocal<@Nullable Visit> VISITS = new ThreadLocal<>();

	private ReactorThreadTracker() {
	}

	/** Reactor's hooks are global, so an application without such work gets none. */
	public static void install() {
		Schedulers.onScheduleHook(ReactorThreadTracker.class.getName(), ReactorThreadTracker::count);
	}

	private static Runnable count(Runnable task) {
		Runnable counted = task;
		for (GuardedSubscription owner : ownersOf(task)) {
			Runnable inner = counted;
			boolean cleansUp = owner.isOver();
			counted = () -> inside(owner, () -> {
				if (cleansUp) {
					owner.call().work().shieldThisThread();
				}
				inner.run();
			});
		}
		return counted;
	}

	private static List<GuardedSubscription> ownersOf(Runnable task) {
		// Most tasks are operators. Their context tells, even on an HTTP client's thread.
		if (task instanceof Scannable operator
				&& operator.scanUnsafe(Scannable.Attr.ACTUAL) instanceof CoreSubscriber<?> subscriber
				&& !GuardedSubscription.around(subscriber).isEmpty()) {
			return GuardedSubscription.around(subscriber);
		}
		for (Visit visit = VISITS.get(); visit != null; visit = visit.earlier) {
			// Any other task belongs to the running subscription that schedules it. One
			// that is over claims none: a timer that it once started, such as a
			// connection pool's, schedules itself again, and would count forever.
			if (!visit.inSubscriber && !visit.owner.isOver()) {
				return GuardedSubscription.around(visit.owner).stream().filter((owner) -> !owner.isOver()).toList();
			}
		}
		return List.of();
	}

	/** Runs the publisher's code. */
	static void inside(GuardedSubscription owner, Runnable code) {
		Visit current = visitOf(owner);
		if (current != null) {
			current.run(false, code);
			return;
		}
		Visit visit = new Visit(owner, VISITS.get());
		try (WorkPermit ignored = owner.call().adoptThisThread()) {
			VISITS.set(visit);
			code.run();
		}
		finally {
			VISITS.set(visit.earlier);
			if (visit.afterwards != null) {
				visit.afterwards.run();
			}
		}
	}

	/** Runs the subscriber's code, whose tasks are not leader work. */
	static void outside(GuardedSubscription owner, Runnable code) {
		Visit current = visitOf(owner);
		if (current != null) {
			current.run(true, code);
		}
		else {
			code.run();
		}
	}

	/** Runs code as soon as this thread is not counted for the subscription. */
	static void afterLeaving(GuardedSubscription owner, Runnable code) {
		Visit current = visitOf(owner);
		if (current != null) {
			current.afterwards = code;
		}
		else {
			code.run();
		}
	}

	private static @Nullable Visit visitOf(GuardedSubscription owner) {
		Visit visit = VISITS.get();
		while (visit != null && visit.owner != owner) {
			visit = visit.earlier;
		}
		return visit;
	}

	/** One thread's stay in the code of one subscription. */
	private static final class Visit {

		private final GuardedSubscription owner;

		private final @Nullable Visit earlier;

		private boolean inSubscriber;

		private @Nullable Runnable afterwards;

		Visit(GuardedSubscription owner, @Nullable Visit earlier) {
			this.owner = owner;
			this.earlier = earlier;
		}

		void run(boolean inSubscriber, Runnable code) {
			boolean before = this.inSubscriber;
			this.inSubscriber = inSubscriber;
			try {
				code.run();
			}
			finally {
				this.inSubscriber = before;
			}
		}

	}

}
