package io.leaderelection.forwarding;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

import io.leaderelection.election.concurrent.Threads;
import io.leaderelection.forwarding.http.Answer;
import io.leaderelection.forwarding.http.Headers;
import org.jspecify.annotations.Nullable;

/**
 * The owner's side. It answers what other replicas ask, before any of the application's
 * filters, and lets each forwarded request in once.
 */
final class Reception {

	/** More than a server has connections. Forgetting a link costs one more attempt. */
	private static final int MOST_LINKS = 16_384;

	private static final Duration QUIET = Duration.ofMillis(200);

	private static final Duration LONGEST_WAIT_FOR_QUIET = Duration.ofSeconds(2);

	private final Owners owners;

	/** The last serial of each link, with the link that was used last at the end. */
	private final Map<String, Long> links = new LinkedHashMap<>(16, 0.75f, true);

	private long lastLink;

	private volatile long lastArrivalAt = System.nanoTime();

	private volatile @Nullable Secret secret;

	Reception(Owners owners) {
		this.owners = owners;
	}

	/**
	 * Whether answers are to close their connections. A server that stops drops the next
	 * request on each that is still open, and no client can tell whether that one ran.
	 */
	boolean sendsClientsAway() {
		return this.owners.isLeaving();
	}

	/** Takes a request that has a seal. */
	Receipt receive(String seal) {
		Secret own = secret();
		List<String> fields = own.open(seal);
		return switch (fields.isEmpty() ? "" : fields.get(0)) {
			case Marks.HELLO -> reply(own, 204, List.of(Marks.WELCOME, fields.get(1), newLink()));
			case Marks.ASK -> {
				boolean admits = this.owners.admits((fields.size() > 2) ? fields.get(2) : null);
				yield reply(own, 204, List.of(admits ? Marks.OPEN : Marks.CLOSED, fields.get(1)));
			}
			case Marks.RECALL -> (use(fields.get(1), Long.parseLong(fields.get(2))) == Use.FIRST)
					? reply(own, 204, List.of(Marks.REFUSED, fields.get(1), fields.get(2))) : rejection();
			case Marks.REQUEST -> letIn(own, Envelope.of(fields));
			default -> rejection();
		};
	}

	private Receipt letIn(Secret own, Envelope envelope) {
		this.lastArrivalAt = System.nanoTime();
		return switch (use(envelope.link(), envelope.serial())) {
			case FIRST -> new Arrival(envelope, own);
			case UNKNOWN -> reply(own, 503, envelope.saying(Marks.REFUSED));
			case REPEATED -> rejection();
		};
	}

	// Served as an ordinary request, it would have a replica's address and our own host.
	private static Reply rejection() {
		return new Reply(Answer.empty(400, new Headers().add("Content-Length", "0")));
	}

	private static Reply reply(Secret own, int status, List<String> fields) {
		return new Reply(Answer.empty(status, new Headers().add(Marks.SEAL, own.seal(fields))));
	}

	// Each start of the election draws a new one.
	private Secret secret() {
		String text = this.owners.ownSecret();
		Secret known = this.secret;
		if (known == null || !known.is(text)) {
			known = new Secret(text);
			this.secret = known;
		}
		return known;
	}

	private synchronized String newLink() {
		String link = Long.toString(++this.lastLink);
		this.links.put(link, 0L);
		if (this.links.size() > MOST_LINKS) {
			this.links.remove(this.links.keySet().iterator().next());
		}
		return link;
	}

	private synchronized Use use(String link, long serial) {
		Long last = this.links.get(link);
		if (last == null) {
			return Use.UNKNOWN;
		}
		this.links.put(link, Math.max(last, serial));
		return (serial > last) ? Use.FIRST : Use.REPEATED;
	}

	private synchronized boolean hasLinks() {
		return !this.links.isEmpty();
	}

	/**
	 * Gives the others time to hear of a handover. A request that met a closing server
	 * could get no proof that it did not run.
	 */
	void awaitQuiet() {
		if (hasLinks()) {
			this.lastArrivalAt = System.nanoTime();
			Threads.await(() -> System.nanoTime() - this.lastArrivalAt > QUIET.toNanos(), LONGEST_WAIT_FOR_QUIET);
		}
	}

	private enum Use {

		FIRST, REPEATED, UNKNOWN

	}

	sealed interface Receipt {

	}

	/** An answer to give at once. */
	record Reply(Answer answer) implements Receipt {
	}

	/** A client's request, which goes on to the application. */
	static final class Arrival implements Receipt {

		static final String ATTRIBUTE = "io.leaderelection.arrival";

		private final Envelope envelope;

		private final Secret secret;

		private volatile boolean otherKey;

		private Arrival(Envelope envelope, Secret secret) {
			this.envelope = envelope;
			this.secret = secret;
		}

		Envelope envelope() {
			return this.envelope;
		}

		/** Whether the first replica worked out this key too. */
		boolean agreesOn(@Nullable String key) {
			this.otherKey = !this.envelope.key().equals(Marks.nameOf(key));
			return !this.otherKey;
		}

		/** The proof that its handler was not admitted. */
		Answer refusal() {
			return reply(this.secret, 503, this.envelope.saying(this.otherKey ? Marks.OTHER_KEY : Marks.REFUSED))
				.answer();
		}

	}

}
