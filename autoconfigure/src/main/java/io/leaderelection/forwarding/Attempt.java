package io.leaderelection.forwarding;

import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpConnectTimeoutException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Flow;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;

import org.jspecify.annotations.Nullable;

/**
 * Sends a request to one replica, once.
 * <p>
 * It uses the JDK's client directly. Spring's wrappers of it wait for the common pool,
 * which the application may have filled, and cannot tell whether a request has left.
 */
final class Attempt {

	private final HttpClient http;

	private final URI replica;

	private final KeptRequest request;

	private final FutureTask<Optional<Answer>> exchange = new FutureTask<>(this::exchange);

	private final AtomicBoolean sent = new AtomicBoolean();

	private volatile @Nullable Answer answer;

	Attempt(HttpClient http, URI replica, KeptRequest request) {
		this.http = http;
		this.replica = replica;
		this.request = request;
	}

	/**
	 * Waits for the head of the answer.
	 * @return empty only with proof that no handler ran
	 * @throws ExecutionException if there is no answer, and perhaps no such proof
	 */
	Optional<Answer> send() throws ExecutionException, InterruptedException {
		this.exchange.run();
		if (this.exchange.isCancelled()) {
			Thread.interrupted();
			throw new ExecutionException(new IOException("It stayed silent after its term had ended"));
		}
		return this.exchange.get();
	}

	boolean wasSent() {
		return this.sent.get();
	}

	/** Gives up on the replica, unless it is the client that is slow. */
	void abandonIfWaiting() {
		this.exchange.cancel(true);
		Answer begun = this.answer;
		if (begun != null && (this.exchange.isCancelled() || begun.isAwaitingPiece())) {
			begun.abandon();
		}
	}

	private Optional<Answer> exchange() throws IOException, InterruptedException {
		String mark = Long.toHexString(ThreadLocalRandom.current().nextLong());
		HttpRequest.Builder builder = HttpRequest
			.newBuilder(URI
				.create(this.replica.getScheme() + "://" + this.replica.getRawAuthority() + this.request.target()))
			.method(this.request.method(),
					new SingleUseBody(HttpRequest.BodyPublishers.ofByteArray(this.request.body())));
		this.request.headers().forEach((name, values) -> values.forEach((value) -> builder.header(name, value)));
		try {
			Answer received = Answer.of(this.http.send(builder.setHeader(Headers.FORWARDED, mark).build(),
					HttpResponse.BodyHandlers.ofPublisher()));
			this.answer = received;
			if (received.status() == 503 && List.of(mark).equals(received.headers().get(Headers.REFUSED))) {
				received.abandon();
				return Optional.empty();
			}
			return Optional.of(received);
		}
		catch (ConnectException | HttpConnectTimeoutException ex) {
			if (wasSent()) {
				throw ex;
			}
			return Optional.empty();
		}
	}

	/**
	 * The JDK's client repeats a GET whose connection breaks, though its handler may have
	 * run. It asks for the length each time that it is about to write the request.
	 */
	private final class SingleUseBody implements HttpRequest.BodyPublisher {

		private final HttpRequest.BodyPublisher bytes;

		SingleUseBody(HttpRequest.BodyPublisher bytes) {
			this.bytes = bytes;
		}

		@Override
		public long contentLength() {
			if (Attempt.this.sent.getAndSet(true)) {
				throw new IllegalStateException("The connection broke before the answer");
			}
			return this.bytes.contentLength();
		}

		@Override
		public void subscribe(Flow.Subscriber<? super ByteBuffer> subscriber) {
			this.bytes.subscribe(subscriber);
		}

	}

}
