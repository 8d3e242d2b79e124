package io.leaderelection.forwarding;

import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;

import org.jspecify.annotations.Nullable;

/**
 * What the client is to get. The body is fetched piece by piece, so that a stream holds
 * no thread while it is quiet, and a slow client fills no memory.
 */
@SuppressWarnings("FutureReturnValueIgnored") // The callbacks throw nothing.
final class Answer implements Flow.Subscriber<List<ByteBuffer>> {

	static final String CUT_SHORT = "The answer of another replica was cut short";

	private final int status;

	private final Map<String, List<String>> headers;

	private final CompletableFuture<Flow.Subscription> subscription = new CompletableFuture<>();

	private final CompletableFuture<Optional<byte[]>> end = new CompletableFuture<>();

	private volatile CompletableFuture<Optional<byte[]>> piece = CompletableFuture.completedFuture(Optional.empty());

	private Answer(int status, Map<String, List<String>> headers) {
		this.status = status;
		this.headers = headers;
	}

	static Answer of(HttpResponse<Flow.Publisher<List<ByteBuffer>>> response) {
		Answer answer = new Answer(response.statusCode(), Headers.endToEnd(response.headers().map()));
		response.body().subscribe(answer);
		return answer;
	}

	/**
	 * The 503 of a request that no handler has run.
	 * @param mark what another replica has marked the request with, if one has
	 */
	static Answer refusal(@Nullable String mark) {
		Answer answer = empty(503);
		answer.headers.put("Retry-After", List.of("1"));
		answer.headers.put("Connection", List.of("close"));
		if (mark != null) {
			answer.headers.put(Headers.REFUSED, List.of(mark));
		}
		return answer;
	}

	/** The 502 of a request that may have been served, but whose answer is lost. */
	static Answer lost() {
		return empty(502);
	}

	private static Answer empty(int status) {
		Answer answer = new Answer(status, Headers.none());
		answer.headers.put("Content-Length", List.of("0"));
		answer.onComplete();
		return answer;
	}

	int status() {
		return this.status;
	}

	Map<String, List<String>> headers() {
		return this.headers;
	}

	/** The next piece of the body, or empty at its end. Ask for one at a time. */
	CompletableFuture<Optional<byte[]>> next() {
		CompletableFuture<Optional<byte[]>> next = new CompletableFuture<>();
		this.piece = next;
		if (this.end.isDone()) {
			return this.end;
		}
		this.subscription.thenAccept((source) -> source.request(1));
		return next;
	}

	boolean isAwaitingPiece() {
		return !this.piece.isDone();
	}

	void whenEnded(Runnable action) {
		this.end.whenComplete((nothing, failure) -> action.run());
	}

	/** Closes the connection to the other replica, unless the body has ended. */
	void abandon() {
		if (!this.end.isDone()) {
			onError(new IOException("The rest of the answer was given up"));
			this.subscription.thenAccept(Flow.Subscription::cancel);
		}
	}

	@Override
	public void onSubscribe(Flow.Subscription source) {
		this.subscription.complete(source);
	}

	@Override
	public void onNext(List<ByteBuffer> buffers) {
		ByteBuffer joined = ByteBuffer.wrap(new byte[buffers.stream().mapToInt(ByteBuffer::remaining).sum()]);
		buffers.forEach(joined::put);
		this.piece.complete(Optional.of(joined.array()));
	}

	@Override
	public void onError(Throwable failure) {
		this.end.completeExceptionally(failure);
		this.piece.completeExceptionally(failure);
	}

	@Override
	public void onComplete() {
		this.end.complete(Optional.empty());
		this.piece.complete(Optional.empty());
	}

}
