package io.leaderelection.forwarding;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;

import javax.net.ssl.SSLContext;

import io.leaderelection.election.concurrent.Threads;
import io.leaderelection.election.config.LeaderElectionProperties;
import io.leaderelection.forwarding.ForwardingMonitor.Outcome;
import io.leaderelection.forwarding.ForwardingMonitor.Passage;
import io.leaderelection.forwarding.Owners.Owner;
import io.leaderelection.forwarding.http.Answer;
import io.leaderelection.forwarding.http.Headers;
import io.leaderelection.guard.CallAdmission;
import io.micrometer.observation.Observation;
import org.jspecify.annotations.Nullable;

import org.springframework.context.SmartLifecycle;
import org.springframework.web.method.HandlerMethod;

/**
 * Takes refused requests from either kind of web server, as far as the bounds allow.
 */
public final class Forwarder implements SmartLifecycle, AutoCloseable {

	static final String CUT_SHORT = "The answer of another replica was cut short";

	/** One owner can have half of each allowance. */
	private static final int MOST_WAITING = 1024;

	private static final long MOST_BYTES = 64 << 20;

	/** The taker for requests whose key has no owner. */
	private static final String NOBODY = "nobody";

	/** Requests, until their answers begin. */
	private final Allowance waiting = new Allowance(MOST_WAITING);

	/** Requests, until their answers end. */
	private final Allowance open;

	private final Allowance bytes;

	private final int maxBody;

	private final ForwardingMonitor monitor;

	private final ExecutorService threads = Threads.parallel("forwarding");

	private final Courier courier;

	private final Reception reception;

	private volatile boolean running;

	/**
	 * Creates it.
	 * @param tls for addresses with https, if this replica serves it too
	 * @param mostOpen for how many requests the heap has room
	 */
	Forwarder(LeaderElectionProperties properties, Owners owners, @Nullable SSLContext tls, ForwardingMonitor monitor,
			long mostOpen) {
		this.maxBody = Math.toIntExact(properties.forwarding().maxBody().toBytes());
		this.bytes = new Allowance(Math.max(MOST_BYTES, 2L * this.maxBody));
		this.open = new Allowance(mostOpen);
		this.monitor = monitor;
		this.courier = new Courier(properties, owners, this.threads, tls);
		this.reception = new Reception(owners);
	}

	/** The 503 of a request that no handler has run. */
	static Answer refusal() {
		return Answer.empty(503,
				new Headers().add("Content-Length", "0").add("Retry-After", "1").add("Connection", "close"));
	}

	/** The 502 of a request that may have been served, but whose answer is lost. */
	static Answer lost() {
		return Answer.empty(502, new Headers().add("Content-Length", "0"));
	}

	/** Takes a request's handler, or null while it has none. */
	static boolean mayBeRefused(@Nullable Object handler, CallAdmission admission) {
		return handler == null || (handler instanceof HandlerMethod method
				&& admission.guards(method.getMethod(), method.getBeanType()));
	}

	boolean isIdle() {
		return this.waiting.isUnused() && this.open.isUnused() && this.bytes.isUnused();
	}

	/** Takes the length that the request announces, or -1. */
	Recording newRecording(long length) {
		return new Recording(this.bytes, this.maxBody, length);
	}

	Reception reception() {
		return this.reception;
	}

	@Nullable Observation currentObservation() {
		return this.monitor.current();
	}

	/** For work that may block. */
	Executor threads() {
		return this.threads;
	}

	/**
	 * Finds the answer to a request that the guard has refused, and releases its body.
	 * The future never fails, and completes on a thread that must not block. Cancelling
	 * it ends a hold.
	 * @param parent the request's own observation
	 */
	@SuppressWarnings("FutureReturnValueIgnored") // The callbacks throw nothing.
	CompletableFuture<Answer> answer(KeptRequest request, @Nullable String key, @Nullable Observation parent) {
		Passage passage = this.monitor.start(request.headers(), parent);
		Optional<Owner> owner = this.courier.ownerOf(key);
		Object taker = owner.isPresent() ? owner.get() : NOBODY;
		Recording body = request.body();
		Outcome obstacle = request.isWebSocket() ? Outcome.UNSUITABLE : body.obstacle();
		if (obstacle != null || !body.chargeTo(taker) || !reserve(taker)) {
			body.release();
			passage.end((obstacle != null) ? obstacle : Outcome.OVERLOADED);
			return CompletableFuture.completedFuture(refusal());
		}
		Delivery delivery = new Delivery(this.courier, request, key, passage);
		delivery.answer().whenComplete((answer, cancelled) -> this.waiting.giveBack(taker, 1));
		// Not on a cancellation, which could take the body from under an attempt.
		delivery.answer().thenRun(body::release);
		delivery.ended().thenRun(() -> {
			body.release();
			this.open.giveBack(taker, 1);
		});
		this.courier.start(delivery, owner);
		return delivery.answer();
	}

	private boolean reserve(Object taker) {
		if (!this.open.take(taker, 1)) {
			return false;
		}
		boolean fits = this.waiting.take(taker, 1);
		if (!fits) {
			this.open.giveBack(taker, 1);
		}
		return fits;
	}

	/** Stops after the election's handover, and before the web server. */
	@Override
	public int getPhase() {
		return SmartLifecycle.DEFAULT_PHASE - 512;
	}

	@Override
	public void start() {
		this.courier.setStopping(false);
		this.running = true;
	}

	@Override
	public void stop() {
		this.running = false;
		this.courier.setStopping(true);
		this.reception.awaitQuiet();
	}

	@Override
	public boolean isRunning() {
		return this.running;
	}

	/** The web server has stopped by now, so no client waits for an answer. */
	@Override
	public void close() {
		this.courier.loop().close();
		this.threads.shutdownNow();
	}

}
