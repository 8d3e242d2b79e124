package io.leaderelection.guard.origin;

import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.Fuseable;
import reactor.core.Scannable;
import reactor.core.publisher.ConnectableFlux;
import reactor.core.publisher.Hooks;
import reactor.core.publisher.Operators;
import reactor.core.scheduler.Schedulers;
import reactor.util.context.Context;

/**
 * Carries an origin to the threads on which a subscription goes on. Loaded only where
 * Reactor is.
 */
public final class ReactorOrigins {

	private ReactorOrigins() {
	}

	/** Reactor's hooks are global, so an application without a guard gets none. */
	public static void install() {
		Schedulers.onScheduleHook(ReactorOrigins.class.getName(), ReactorOrigins::carry);
		Hooks.onEachOperator(ReactorOrigins.class.getName(),
				Operators.<Object>lift(ReactorOrigins::mayChangeThread, (operator, subscriber) -> carry(subscriber)));
	}

	public static Context mark(Context context) {
		return context.put(Origin.class, Origin.THIS_REPLICA);
	}

	public static boolean isMarked(CoreSubscriber<?> subscriber) {
		return subscriber.currentContext().hasKey(Origin.class);
	}

	// A client's own publisher passes no hook, so the operator after it stands in.
	private static boolean mayChangeThread(Scannable operator) {
		Scannable parent = operator.scan(Scannable.Attr.PARENT);
		return !(operator instanceof ConnectableFlux)
				&& (!isSynchronous(operator) || (parent != null && !isSynchronous(parent)));
	}

	private static boolean isSynchronous(Scannable operator) {
		return operator.scan(Scannable.Attr.RUN_STYLE) == Scannable.Attr.RunStyle.SYNC;
	}

	private static CoreSubscriber<? super Object> carry(CoreSubscriber<? super Object> subscriber) {
		return (isMarked(subscriber) || Origin.carried() == Origin.THIS_REPLICA) ? new Signals(subscriber) : subscriber;
	}

	private static Runnable carry(Runnable task) {
		if (Scannable.from(task).scanUnsafe(Scannable.Attr.ACTUAL) instanceof CoreSubscriber<?> subscriber
				&& isMarked(subscriber)) {
			return new Task(task, Origin.THIS_REPLICA);
		}
		Origin carried = Origin.carried();
		if (carried != null) {
			return new Task(task, carried);
		}
		// An event loop schedules too often to have its stack read.
		return Schedulers.isInNonBlockingThread() ? task : new Task(task, Origin.outsideLeaderWork());
	}

	/** Scannable, so that a later hook still sees whose task it is. */
	private record Task(Runnable task, Origin origin) implements Runnable, Scannable {

		@Override
		public void run() {
			this.origin.run(this.task);
		}

		@Override
		@SuppressWarnings("rawtypes")
		public @Nullable Object scanUnsafe(Scannable.Attr key) {
			return Scannable.from(this.task).scanUnsafe(key);
		}

	}

	/** It is the subscription too, since a fused one would poll past it. */
	private static final class Signals extends Operators.DeferredSubscription
			implements CoreSubscriber<Object>, Fuseable.QueueSubscription<Object> {

		private final CoreSubscriber<? super Object> subscriber;

		Signals(CoreSubscriber<? super Object> subscriber) {
			this.subscriber = subscriber;
		}

		@Override
		public Context currentContext() {
			return this.subscriber.currentContext();
		}

		@Override
		public void onSubscribe(Subscription upstream) {
			set(upstream);
			Origin.THIS_REPLICA.run(() -> this.subscriber.onSubscribe(this));
		}

		@Override
		public void onNext(Object item) {
			Origin.THIS_REPLICA.run(() -> this.subscriber.onNext(item));
		}

		@Override
		public void onError(Throwable failure) {
			Origin.THIS_REPLICA.run(() -> this.subscriber.onError(failure));
		}

		@Override
		public void onComplete() {
			Origin.THIS_REPLICA.run(this.subscriber::onComplete);
		}

		@Override
		public int requestFusion(int mode) {
			return Fuseable.NONE;
		}

		@Override
		public @Nullable Object poll() {
			return null;
		}

		@Override
		public int size() {
			return 0;
		}

		@Override
		public boolean isEmpty() {
			return true;
		}

		@Override
		public void clear() {
		}

	}

}
