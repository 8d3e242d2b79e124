package io.leaderelection.forwarding.http;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

import org.jspecify.annotations.Nullable;

/**
 * The answer to one request, from its sending until its last byte. Only the methods of
 * {@link Answer.Rest} may be called from outside the loop.
 */
public final class PendingAnswer implements Answer.Rest {

	/** Most bodies end just behind their head, and can then be passed on in one write. */
	private static final Duration GATHERING = Duration.ofMillis(10);

	private final EventLoop loop;

	private final PeerConnection connection;

	private final AnswerParser parser;

	private final CompletableFuture<Answer> begun = new CompletableFuture<>();

	private final CompletableFuture<Boolean> ended = new CompletableFuture<>();

	private boolean gathering;

	private @Nullable CompletableFuture<byte[]> asked;

	private @Nullable IOException failure;

	PendingAnswer(EventLoop loop, PeerConnection connection, boolean headOnly) {
		this.loop = loop;
		this.connection = connection;
		this.parser = new AnswerParser(headOnly);
	}

	public CompletableFuture<Answer> begun() {
		return this.begun;
	}

	/** Says whether the answer was whole, once the connection is free or closed. */
	public CompletableFuture<Boolean> ended() {
		return this.ended;
	}

	/** Whether it waits for the other replica, and not for the client. */
	public boolean wantsInput() {
		return !this.ended.isDone() && (!this.begun.isDone() || this.asked != null);
	}

	AnswerParser parser() {
		return this.parser;
	}

	/** Hands on what the parser has. */
	void advance() {
		if (this.parser.isComplete()) {
			this.ended.complete(true);
		}
		if (this.begun.isDone()) {
			deliver();
		}
		else if (this.parser.isComplete() || this.parser.available() >= EventLoop.PIECE_BYTES / 8
				|| (this.parser.hasHead() && Answer.isEventStream(this.parser.headers()))) {
			begin();
		}
		else if (this.parser.hasHead() && !this.gathering) {
			this.gathering = true;
			this.loop.schedule(GATHERING, this::begin);
		}
	}

	private void begin() {
		if (!this.begun.isDone()) {
			this.begun.complete(new Answer(this.parser.status(), this.parser.headers(), this.parser.take(),
					this.parser.isComplete() ? null : this));
		}
	}

	private void deliver() {
		CompletableFuture<byte[]> piece = this.asked;
		if (piece != null && (this.parser.available() > 0 || this.ended.isDone())) {
			this.asked = null;
			if (this.failure != null) {
				piece.completeExceptionally(this.failure);
			}
			else {
				piece.complete(this.parser.take());
			}
		}
	}

	void fail(IOException cause) {
		if (!this.ended.isDone()) {
			this.failure = cause;
			this.ended.complete(false);
			this.begun.completeExceptionally(cause);
			deliver();
		}
	}

	/** Ends a body that has begun as if that were all of it. */
	public void endHere() {
		if (this.ended.complete(false)) {
			this.connection.close();
			deliver();
		}
	}

	@Override
	public CompletableFuture<byte[]> next() {
		CompletableFuture<byte[]> piece = new CompletableFuture<>();
		this.loop.execute(() -> {
			this.asked = piece;
			deliver();
			if (wantsInput()) {
				this.connection.pump();
			}
		});
		return piece;
	}

	@Override
	public void abandon() {
		if (!this.ended.isDone()) {
			this.loop.execute(() -> {
				if (!this.ended.isDone()) {
					this.connection.close();
				}
			});
		}
	}

}
