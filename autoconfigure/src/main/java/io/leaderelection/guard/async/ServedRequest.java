package io.leaderelection.guard.async;

import org.jspecify.annotations.Nullable;

/**
 * The HTTP request that a guarded result answers. Its method tells a read from a write. A
 * drain waits for a write. A read that stays open is a stream or a long poll, which may
 * never end, and which its client can repeat at the next owner.
 */
public interface ServedRequest {

	String EVENTS = "text/event-stream";

	String method();

	@Nullable String accept();

	/** That of the response, once it has been chosen. */
	@Nullable String contentType();

	/** Sees to the headers of a stream of events that ends before its first. */
	default void declareEvents() {
	}

	default boolean isRead() {
		return method().equals("GET") || method().equals("HEAD");
	}

	/**
	 * Server-sent events can simply end, since their client then reconnects. Any other
	 * body must be broken off, or a part would pass for the whole.
	 */
	default boolean isForEvents() {
		String type = contentType();
		return (type != null) ? type.startsWith(EVENTS) : EVENTS.equals(accept());
	}

}
