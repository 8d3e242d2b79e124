package io.leaderelection.forwarding;

import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;

/**
 * Writes an answer to a servlet response as it arrives.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Failures end up in "done".
final class ServletRelay implements AsyncListener {

	private final HttpServletResponse response;

	private final boolean http1;

	private final boolean headOnly;

	private final Executor threads;

	private final CompletableFuture<Void> done = new CompletableFuture<>();

	/** Once the container has ended the request, its response may serve another. */
	private volatile boolean ended;

	ServletRelay(HttpServletRequest request, HttpServletResponse response, Executor threads) {
		this.response = response;
		this.http1 = request.getProtocol().startsWith("HTTP/1");
		this.headOnly = request.getMethod().equals("HEAD");
		this.threads = threads;
	}

	/** The result fails if the client has had only a part of the answer. */
	CompletableFuture<Void> write(CompletableFuture<Answer> coming) {
		coming.thenAccept((answer) -> {
			this.done.whenComplete((nothing, failure) -> answer.abandon());
			step(() -> {
				writeHead(answer);
				if (this.headOnly) {
					// Over HTTP/2, Tomcat 11 would otherwise send nothing.
					this.response.flushBuffer();
				}
				writeBody(answer, answer.next());
			});
		});
		this.done.whenComplete((nothing, failure) -> coming.cancel(false));
		return this.done;
	}

	private void writeHead(Answer answer) {
		this.response.reset();
		this.response.setStatus(answer.status());
		answer.headers().forEach((name, values) -> {
			// HTTP/2 forbids that header.
			if (this.http1 || !name.equalsIgnoreCase("Connection")) {
				values.forEach((value) -> this.response.addHeader(name, value));
			}
		});
	}

	private void writeBody(Answer answer, CompletableFuture<Optional<byte[]>> first) throws IOException {
		CompletableFuture<Optional<byte[]>> next = first;
		while (arrivesAtOnce(next) && !this.ended) {
			Optional<byte[]> piece = next.join();
			if (piece.isEmpty()) {
				this.done.complete(null);
				return;
			}
			this.response.getOutputStream().write(piece.get());
			next = answer.next();
		}
		if (!this.ended) {
			if (!answer.headers().containsKey("Content-Length")) {
				this.response.flushBuffer();
			}
			CompletableFuture<Optional<byte[]>> awaited = next;
			awaited.whenCompleteAsync((piece, failure) -> step(() -> writeBody(answer, awaited)), this.threads);
		}
	}

	// Most bodies end just behind their head, and can then go out in one write.
	private static boolean arrivesAtOnce(CompletableFuture<?> piece) {
		try {
			piece.get(1, TimeUnit.MILLISECONDS);
			return true;
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
			return piece.isDone();
		}
		catch (ExecutionException | TimeoutException ex) {
			return piece.isDone();
		}
	}

	private void step(Step step) {
		try {
			if (!this.ended) {
				step.run();
			}
		}
		catch (CompletionException ex) {
			if (this.response.isCommitted()) {
				this.done.completeExceptionally(ex);
			}
			else {
				writeHead(Answer.lost());
				this.done.complete(null);
			}
		}
		catch (IOException ex) {
			// The client has gone.
			this.done.complete(null);
		}
		catch (RuntimeException ex) {
			this.done.completeExceptionally(ex);
		}
	}

	@Override
	public void onComplete(AsyncEvent event) {
		this.ended = true;
		this.done.complete(null);
	}

	@Override
	public void onError(AsyncEvent event) {
		onComplete(event);
	}

	@Override
	public void onTimeout(AsyncEvent event) {
		onComplete(event);
	}

	@Override
	public void onStartAsync(AsyncEvent event) {
	}

	private interface Step {

		void run() throws IOException;

	}

}
