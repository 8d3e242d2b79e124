package io.leaderelection.guard;

import java.util.function.Supplier;
import java.util.function.UnaryOperator;

import io.leaderelection.NotLeaderException;
import io.leaderelection.election.rules.Urgency;
import io.leaderelection.election.scope.TermWork;
import io.leaderelection.election.scope.WorkMonitor.Run;
import io.leaderelection.election.scope.WorkPermit;
import io.leaderelection.guard.async.CoroutineTracker;
import io.leaderelection.guard.async.GuardedCall;
import io.leaderelection.guard.async.GuardedSubscription;
import io.leaderelection.guard.async.ServedRequest;
import io.leaderelection.guard.async.ServletResultTracker;
import io.leaderelection.guard.origin.ReactorOrigins;
import org.jspecify.annotations.Nullable;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.ConnectableFlux;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Operators;
import reactor.core.publisher.ParallelFlux;

import org.springframework.core.ReactiveAdapter;

/**
 * Makes the check at each subscription. The scheduler calls a reactive method once, at
 * startup, and subscribes to its result for every run.
 */
final class GuardedPublisher extends Flux<Object> {

	private final CallAdmission admission;

	private final GuardedMethod method;

	private final Role role;

	private final ReactiveAdapter adapter;

	private final Supplier<@Nullable String> key;

	private final Source source;

	/** Retry advice subscribes again after a failure, which a skip must not hide. */
	private volatile @Nullable Throwable lastFailure;

	/** Whether the method has run for the caller that subscribes next. */
	private volatile boolean started;

	private GuardedPublisher(CallAdmission admission, GuardedMethod method, Role role, ReactiveAdapter adapter,
			Supplier<@Nullable String> key, Source source) {
		this.admission = admission;
		this.method = method;
		this.role = role;
		this.adapter = adapter;
		this.key = key;
		this.source = source;
		this.started = role == Role.RESULT;
		admission.trackReactorThreads();
	}

	/** Puts off the call itself, and so its key, until the subscription. */
	static Object ofCall(CallAdmission admission, GuardedMethod method, boolean request, ReactiveAdapter adapter,
			Supplier<@Nullable String> key, Source call) {
		return new GuardedPublisher(admission, method, request ? Role.REQUEST : Role.CALL, adapter, key, call)
			.adapted();
	}

	/** Guards a publisher that a call has already returned. */
	static Object ofResult(CallAdmission admission, GuardedMethod method, @Nullable String key, ReactiveAdapter adapter,
			Object result) {
		// Their callers need methods that a replacement would lack.
		return (result instanceof ConnectableFlux || result instanceof ParallelFlux) ? result
				: new GuardedPublisher(admission, method, Role.RESULT, adapter, () -> key, (call) -> result).adapted();
	}

	static @Nullable Object mapIfMono(@Nullable Object publisher, UnaryOperator<Object> mapper) {
		return (publisher instanceof Mono<?> mono) ? mono.map(mapper) : publisher;
	}

	// A single value waits for the end, which may yet turn out to be a failure.
	private Object adapted() {
		Flux<Object> flux = this.method.retried()
				? doOnError(this::remember).doOnComplete(() -> this.lastFailure = null) : this;
		return this.adapter.fromPublisher(this.adapter.isMultiValue() ? flux : flux.singleOrEmpty());
	}

	private void remember(Throwable failure) {
		if (this.lastFailure == null || !(failure instanceof NotLeaderException)) {
			this.lastFailure = failure;
		}
	}

	@Override
	public void subscribe(CoreSubscriber<? super Object> subscriber) {
		String key;
		TermWork work;
		try {
			key = this.key.get();
			work = this.admission.work(key);
		}
		catch (RuntimeException ex) {
			Operators.error(subscriber, ex);
			return;
		}
		WorkPermit permit = (work != null) ? admit(work, subscriber) : null;
		if (work == null || permit == null) {
			skip(subscriber, key);
			return;
		}
		this.started = this.role != Role.CALL;
		GuardedCall call = this.method.newCall(key, work, this.role == Role.REQUEST);
		GuardedSubscription subscription = new GuardedSubscription(subscriber, call);
		try (permit) {
			subscriber.onSubscribe(subscription);
			follow(call, subscription, subscriber);
		}
		subscription.unlessOver(() -> start(call, subscription));
	}

	private void follow(GuardedCall call, GuardedSubscription subscription, CoreSubscriber<?> subscriber) {
		boolean isBody = this.role == Role.REQUEST
				|| (this.role == Role.RESULT && this.method.callers() != CallerKind.OTHERS);
		ServedRequest served = (isBody || this.adapter.isMultiValue()) ? servedBy(subscriber) : null;
		if (served == null || !served.isRead()) {
			call.goOn((urgency) -> subscription.cutShort());
		}
		else if (this.adapter.isMultiValue()) {
			followStream(call, subscription, served, isBody, GuardedSubscription.around(subscriber).isEmpty());
		}
		else {
			call.goOnIntoDrain((urgency) -> subscription.cutShort());
		}
	}

	private static void followStream(GuardedCall call, GuardedSubscription subscription, ServedRequest served,
			boolean isBody, boolean outermost) {
		call.goOnUntilDrain((urgency) -> {
			if (urgency == Urgency.DRAIN && isBody && served.isForEvents()) {
				subscription.endEarly(served::declareEvents);
			}
			// What an unguarded handler makes of it is unknown, so it must not seem
			// whole.
			else if (urgency != Urgency.DRAIN || isBody || (outermost && served.isForEvents())) {
				subscription.cutShort();
			}
		});
	}

	private static @Nullable ServedRequest servedBy(CoreSubscriber<?> subscriber) {
		ServedRequest reactive = subscriber.currentContext().getOrDefault(ServedRequest.class, null);
		return (reactive == null && ResultTracker.MVC_PRESENT) ? ServletResultTracker.servedByThisThread() : reactive;
	}

	private @Nullable WorkPermit admit(TermWork work, CoreSubscriber<?> subscriber) {
		Runnable nothing = () -> {
		};
		// Draining work may make further calls, on whatever thread it has got to.
		return GuardedSubscription.around(subscriber).stream().anyMatch((outer) -> outer.isRunningIn(work))
				? work.adopt(this.method.name(), nothing) : work.admit(this.method.name(), Urgency.LOSS, nothing);
	}

	private void skip(CoreSubscriber<?> subscriber, @Nullable String key) {
		this.admission.countSkip(this.method);
		Throwable earlier = this.lastFailure;
		boolean alone = (!this.method.broadcast() && ReactorOrigins.isMarked(subscriber)) || this.method.mustNotSkip();
		if (this.role == Role.CALL && earlier == null && !alone
				&& !(this.method.suspends() && this.method.needsResult())) {
			Operators.complete(subscriber);
		}
		else {
			Operators.error(subscriber, this.admission.refuse(this.method, key, earlier, this.started));
		}
	}

	private void start(GuardedCall call, GuardedSubscription subscription) {
		Run run = Run.NONE;
		try {
			if (this.role != Role.RESULT) {
				run = this.admission.start(this.method);
			}
			Object result = this.source.get(call);
			Flux.from(this.adapter
				.toPublisher(ResultTracker.COROUTINES_PRESENT ? CoroutineTracker.trackIfFlow(result, call) : result))
				.subscribe(subscription);
		}
		catch (Throwable ex) {
			subscription.onError(ex);
		}
		finally {
			call.closeAtEnd(run);
		}
	}

	interface Source {

		@Nullable Object get(GuardedCall call) throws Throwable;

	}

	private enum Role {

		/** Skipped quietly. */
		CALL,

		REQUEST,

		/** The rest of a call that has been observed, and must not seem complete. */
		RESULT

	}

}
