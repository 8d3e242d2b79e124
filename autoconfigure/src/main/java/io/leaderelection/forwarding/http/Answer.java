package io.leaderelection.forwarding.http;

import java.util.concurrent.CompletableFuture;

import org.jspecify.annotations.Nullable;

/**
 * An answer, with the first piece of its body. The rest is fetched piece by piece, so
 * that a quiet stream holds no thread, and a slow client fills no memory.
 *
 * @param rest absent if the first piece is all
 */
@SuppressWarnings("ArrayRecordComponent")
public record Answer(int status, Headers headers, byte[] first, @Nullable Rest rest) {

	public static Answer empty(int status, Headers headers) {
		return new Answer(status, headers, new byte[0], null);
	}

	public Answer with(Headers others) {
		return new Answer(this.status, others, this.first, this.rest);
	}

	public boolean isEventStream() {
		return isEventStream(this.headers);
	}

	static boolean isEventStream(Headers headers) {
		String type = headers.first("Content-Type");
		return type != null && type.startsWith("text/event-stream");
	}

	/** Closes the connection to the other replica, unless the body has ended. */
	public void abandon() {
		if (this.rest != null) {
			this.rest.abandon();
		}
	}

	/** What is still to come. Any thread may use it. */
	public interface Rest {

		/** The next piece, which has no bytes at the end. Ask for one at a time. */
		CompletableFuture<byte[]> next();

		void abandon();

	}

}
