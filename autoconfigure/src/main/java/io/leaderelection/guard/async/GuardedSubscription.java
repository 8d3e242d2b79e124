package io.leaderelection.guard.async;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;

import io.leaderelection.election.scope.TermWork;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Operators;
import reactor.util.context.Context;

/**
 * Stands between a guarded publisher and its subscriber. The subscription is counted
 * until it is over, and {@link ReactorThreadTracker} counts the code that outlasts it.
 */
public final class GuardedSubscription extends Operators.DeferredSubscription implements CoreSubscriber<Object> {

	private final CoreSubscriber<Object> subscriber;

	private final Context context;

	private final GuardedCall call;

	private final AtomicBoolean over = new AtomicBoolean();

	public GuardedSubscription(CoreSubscriber<Object> subscriber, GuardedCall call) {
		// A loss is signalled from another thread than the items.
		this.subscriber = Operators.serialize(subscriber);
		this.call = call;
		List<GuardedSubscription> nest = new ArrayList<>(around(subscriber));
		nest.removeIf((outer) -> outer.call.work() == call.work());
		nest.add(this);
		this.context = subscriber.currentContext().put(GuardedSubscription.class, nest);
	}

	/**
	 * The guarded subscriptions that a subscriber is a part of: each term's innermost.
	 */
	public static List<GuardedSubscription> around(CoreSubscriber<?> subscriber) {
		return Objects.requireNonNull(subscriber.currentContext().getOrDefault(GuardedSubscription.class, List.of()));
	}

	GuardedCall call() {
		return this.call;
	}

	boolean isOver() {
		return this.over.get();
	}

	public boolean isRunningIn(TermWork work) {
		return !isOver() && this.call.work() == work && !this.call.isCutShort();
	}

	/**
	 * Counts the thread first, so that the term cannot end between the check and the
	 * code.
	 */
	public void unlessOver(Runnable code) {
		ReactorThreadTracker.inside(this, () -> {
			if (!isOver()) {
				code.run();
			}
		});
	}

	@Override
	public Context currentContext() {
		return this.context;
	}

	// Subscribing and requesting can both run the publisher's code, and block.
	@Override
	public void onSubscribe(Subscription upstream) {
		ReactorThreadTracker.inside(this, () -> set(upstream));
	}

	@Override
	public void request(long items) {
		unlessOver(() -> super.request(items));
	}

	@Override
	public void onNext(Object item) {
		// The news of a loss comes on another thread, which an item can overtake.
		if (this.call.isCutShort()) {
			cutShort();
		}
		if (isOver()) {
			Operators.onDiscard(item, this.context);
		}
		else {
			ReactorThreadTracker.outside(this, () -> this.subscriber.onNext(item));
		}
	}

	@Override
	public void onError(Throwable failure) {
		finish(failure);
	}

	@Override
	public void onComplete() {
		finish(null);
	}

	private void finish(@Nullable Throwable failure) {
		if (this.over.compareAndSet(false, true)) {
			Throwable outcome = this.call.isCutShort() ? this.call.cutShort(failure) : failure;
			// A subscriber often starts its next call from here. A drain admits calls on
			// a thread that is still counted, so a backlog of them would prolong it.
			ReactorThreadTracker.afterLeaving(this, () -> {
				this.call.end(outcome);
				if (outcome != null) {
					this.subscriber.onError(this.call.failure(outcome));
				}
				else {
					this.subscriber.onComplete();
				}
			});
		}
	}

	@Override
	public void cancel() {
		abort(null);
	}

	public void cutShort() {
		Throwable failure = this.call.cutShort(null);
		if (abort(failure)) {
			this.subscriber.onError(failure);
		}
	}

	/** Cancels the publisher, and tells the subscriber that it is complete. */
	public void endEarly(Runnable first) {
		if (abort(null)) {
			first.run();
			this.subscriber.onComplete();
		}
	}

	private boolean abort(@Nullable Throwable failure) {
		if (!this.over.compareAndSet(false, true)) {
			return false;
		}
		try {
			super.cancel();
		}
		finally {
			this.call.end(failure);
		}
		return true;
	}

}
