package io.leaderelection.forwarding;

import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.UUID;

import io.leaderelection.forwarding.http.Headers;
import org.jspecify.annotations.Nullable;

/**
 * What replicas say to each other. Each message is a list of fields that the owner's
 * {@link Secret} has sealed, and begins with its kind. Later releases must understand it.
 */
final class Marks {

	/** The header that has the message, in a request and in an answer. */
	static final String SEAL = "Leader-Election-Seal";

	/** With a nonce. Asks the peer to prove itself. */
	static final String HELLO = "hello";

	/** With that nonce, and the number of a new link. */
	static final String WELCOME = "welcome";

	/**
	 * With a nonce, and the key unless it is for the leader. Asks if work is admitted.
	 */
	static final String ASK = "ask";

	/** With that nonce. */
	static final String OPEN = "open";

	/** With that nonce. */
	static final String CLOSED = "closed";

	/** A client's request. Its fields are those of an {@link Envelope}. */
	static final String REQUEST = "request";

	/** With a link and a serial. Takes that request back, if it has not arrived. */
	static final String RECALL = "recall";

	/** With a link and a serial. That request was not admitted, and never will be. */
	static final String REFUSED = "refused";

	/** As {@link #REFUSED}, because the owner works out another key for it. */
	static final String OTHER_KEY = "other-key";

	private static final String PREFIX = "Leader-Election-";

	private Marks() {
	}

	static boolean isOurs(String header) {
		return header.regionMatches(true, 0, PREFIX, 0, PREFIX.length());
	}

	static Headers removeFrom(Headers headers) {
		return headers.only((name) -> !isOurs(name));
	}

	/** Those of a client's that travel outside the seal. */
	static Headers openOf(Headers headers) {
		return headers.only((name) -> !isOurs(name) && !isSealed(name));
	}

	/**
	 * Whether a client's header travels inside the seal. Outside it, the owner's server
	 * or a mesh would act on it as if this replica had sent it.
	 */
	static boolean isSealed(String header) {
		String name = header.toLowerCase(Locale.ROOT);
		return switch (name) {
			case "host", "content-length", "forwarded", "proxy-authorization" -> true;
			default -> name.startsWith("x-forwarded-") || Headers.isOfOneConnection(name);
		};
	}

	/** Stands for a key, or for none, in bounded room. */
	static String nameOf(@Nullable String key) {
		if (key == null) {
			return "";
		}
		return (key.length() <= 64) ? "=" + key
				: UUID.nameUUIDFromBytes(key.getBytes(StandardCharsets.UTF_8)).toString();
	}

}
