package io.leaderelection.forwarding;

import java.io.IOException;
import java.net.ConnectException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

import io.leaderelection.forwarding.ForwardingMonitor.Outcome;
import io.leaderelection.forwarding.ForwardingMonitor.Passage;
import io.leaderelection.forwarding.Owners.Owner;
import io.leaderelection.forwarding.http.Answer;
import io.leaderelection.forwarding.http.PendingAnswer;
import org.jspecify.annotations.Nullable;

/**
 * Holds one request until a replica takes it, and watches its answer to the end. If that
 * replica turns out to be this one, the request is sent to it like any other. Only the
 * loop's thread may use it.
 */
@SuppressWarnings("FutureReturnValueIgnored") // The callbacks throw nothing.
final class Delivery {

	private static final long FIRST_PAUSE_MILLIS = 5;

	private static final long LONGEST_PAUSE_MILLIS = 80;

	/** For connecting and the proof, however short the wait is. */
	private static final Duration LEAST_PATIENCE = Duration.ofSeconds(2);

	/** After this long, a stopping replica takes a GET for a long poll or a stream. */
	private static final Duration LAST_READS = Duration.ofSeconds(1);

	private final Courier courier;

	private final KeptRequest request;

	private final @Nullable String key;

	private final Passage passage;

	private final CompletableFuture<Answer> answer = new CompletableFuture<>();

	private final CompletableFuture<Boolean> ended = new CompletableFuture<>();

	private final long startedAt = System.nanoTime();

	private long pauseMillis = FIRST_PAUSE_MILLIS;

	private @Nullable Owner owner;

	private @Nullable Offer attempt;

	private long attemptedAt;

	private long ownedAt;

	private @Nullable Answer begun;

	private boolean settled;

	Delivery(Courier courier, KeptRequest request, @Nullable String key, Passage passage) {
		this.courier = courier;
		this.request = request;
		this.key = key;
		this.passage = passage;
	}

	/** Never fails. Any thread may cancel it. */
	CompletableFuture<Answer> answer() {
		return this.answer;
	}

	/** Completes when nothing more of the answer will be read. */
	CompletableFuture<Boolean> ended() {
		return this.ended;
	}

	void offer(Optional<Owner> current) {
		if (this.settled) {
			return;
		}
		if (current.isEmpty()) {
			hold();
			return;
		}
		Owner next = current.get();
		Offer fresh = new Offer(this.courier.peer(next), this.request, this.key, this.pauseMillis > FIRST_PAUSE_MILLIS);
		this.owner = next;
		this.attempt = fresh;
		this.attemptedAt = System.nanoTime();
		this.ownedAt = this.attemptedAt;
		fresh.run().thenAccept((result) -> take(result, next));
	}

	private void take(Offer.Result result, Owner from) {
		if (result instanceof Offer.Answered answered) {
			this.begun = this.request.forClient(answered.answer(), from.address());
			answered.exchange().ended().thenAccept(this.ended::complete);
			settle(Outcome.FORWARDED, this.begun);
			return;
		}
		this.attempt = null;
		if (this.settled) {
			return;
		}
		if (result instanceof Offer.NotAdmitted refusal) {
			IOException failure = refusal.failure();
			// Nobody listens where an owner has just stopped, which is no news.
			if (failure != null && !(ForwardingMonitor.causeOf(failure) instanceof ConnectException)) {
				this.passage.unreachable(from.address(), failure);
			}
			hold();
		}
		else if (result instanceof Offer.Broken broken) {
			this.passage.broke(from.address(), broken.failure());
			fail(Outcome.BROKEN, Forwarder.lost());
		}
		else if (result instanceof Offer.OtherKey) {
			this.passage.disagreed(from.address());
			fail(Outcome.OTHER_KEY, Forwarder.refusal());
		}
		else {
			fail(Outcome.UNSUITABLE, Forwarder.refusal());
		}
	}

	private void hold() {
		long left = this.courier.waitTime().minus(since(this.startedAt)).toMillis();
		if (left <= 0) {
			fail(Outcome.NO_OWNER, Forwarder.refusal());
			return;
		}
		this.passage.held();
		this.courier.loop()
			.schedule(Duration.ofMillis(Math.min(this.pauseMillis, left)), () -> offer(this.courier.ownerOf(this.key)));
		this.pauseMillis = Math.min(2 * this.pauseMillis, LONGEST_PAUSE_MILLIS);
	}

	/**
	 * Ends a wait that has become pointless. A handler may take any time, so there is no
	 * time-out. But none outlasts its term by much more than the drain timeout.
	 */
	void check() {
		Offer current = this.attempt;
		if (this.answer.isCancelled()) {
			end(Outcome.CLIENT_LEFT, "The client has left");
		}
		else if (current != null) {
			boolean owns = this.courier.ownerOf(this.key).equals(Optional.ofNullable(this.owner));
			this.ownedAt = owns ? System.nanoTime() : this.ownedAt;
			PendingAnswer sent = current.sent();
			if (sent == null && (!owns || isPastWaiting())) {
				current.giveUp(new ConnectException("It did not answer in time"));
			}
			else if (sent != null && (this.begun == null || sent.wantsInput())
					&& since(this.ownedAt).compareTo(this.courier.longestSilence()) > 0) {
				current.giveUp(new IOException("It stayed silent after its term had ended"));
			}
		}
	}

	private boolean isPastWaiting() {
		return since(this.attemptedAt).compareTo(LEAST_PATIENCE) > 0
				&& since(this.startedAt).compareTo(this.courier.waitTime()) > 0;
	}

	/**
	 * Ends a stream or a long poll, so that its client reconnects elsewhere, and the web
	 * server need not wait for it.
	 */
	void endIfEndless(long stoppingSince) {
		PendingAnswer sent = (this.attempt != null) ? this.attempt.sent() : null;
		if (sent == null || !this.request.method().equals("GET")) {
			return;
		}
		if (this.begun != null && this.begun.isEventStream()) {
			sent.endHere();
		}
		else if ((this.begun == null || this.begun.headers().first("Content-Length") == null)
				&& since(stoppingSince).compareTo(LAST_READS) > 0
				&& since(this.attemptedAt).compareTo(LAST_READS) > 0) {
			end(Outcome.STOPPING, "This replica is stopping");
		}
	}

	void end(Outcome outcome, String reason) {
		Offer current = this.attempt;
		fail(outcome, Forwarder.refusal());
		if (current != null) {
			current.giveUp(new IOException(reason));
		}
	}

	private void fail(Outcome outcome, Answer substitute) {
		this.ended.complete(false);
		settle(outcome, substitute);
	}

	private void settle(Outcome outcome, Answer given) {
		if (this.settled) {
			return;
		}
		this.settled = true;
		try {
			this.passage.end(outcome);
		}
		finally {
			if (!this.answer.complete(given)) {
				given.abandon();
			}
		}
	}

	private static Duration since(long time) {
		return Duration.ofNanos(System.nanoTime() - time);
	}

}
