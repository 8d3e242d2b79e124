package io.leaderelection.election.kubernetes.http;

import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.CompletableFuture;

import com.fasterxml.jackson.databind.JsonNode;
import io.leaderelection.election.concurrent.Threads;
import io.leaderelection.election.rules.LeaseStore;
import org.jspecify.annotations.Nullable;

/**
 * Turns the lines of a watch's response into events. A plain HTTP stream, as kubectl
 * uses, passes proxies that do not upgrade to WebSocket.
 */
final class WatchStream implements LeaseStore.Watch {

	/** Several times the largest object that the API server stores. */
	static final int LONGEST_EVENT = 16 << 20;

	private final Answers answers;

	private final WatchListener listener;

	private final ByteArrayOutputStream line = new ByteArrayOutputStream();

	private final CompletableFuture<Void> closed = new CompletableFuture<>();

	WatchStream(Answers answers, WatchListener listener) {
		this.answers = answers;
		this.listener = listener;
	}

	/** Runs the action at once if the watch has ended already. */
	void whenClosed(Runnable action) {
		Threads.then(this.closed, (nothing) -> action.run());
	}

	void ended(@Nullable Throwable error) {
		end(this.answers
			.failure((error != null) ? "The watch broke: " + Answers.cause(error) : "The watch was closed"));
	}

	void received(byte[] bytes) {
		for (byte next : bytes) {
			if (next == '\n') {
				report(this.line.toString(StandardCharsets.UTF_8));
				this.line.reset();
			}
			else if (this.line.size() < LONGEST_EVENT) {
				this.line.write(next);
			}
			else {
				end(this.answers.failure("The watch sent an event of more than 16 MB"));
				return;
			}
		}
	}

	private void report(String text) {
		if (text.isBlank() || this.closed.isDone()) {
			return;
		}
		try {
			JsonNode event = this.answers.parse(text);
			String type = event.path("type").asText();
			if (type.equals("ERROR")) {
				throw this.answers.failure("The watch ended: " + event.at("/object/message").asText());
			}
			if (!type.equals("BOOKMARK")) {
				this.listener.changed(event.path("object"), type.equals("DELETED"));
			}
		}
		catch (ApiException ex) {
			end(ex);
		}
	}

	private void end(ApiException cause) {
		// The listener goes first, since closing interrupts the transport's thread, which
		// may be this one.
		try {
			if (!this.closed.isDone()) {
				this.listener.ended(cause);
			}
		}
		finally {
			close();
		}
	}

	@Override
	public void close() {
		this.closed.complete(null);
	}

}
