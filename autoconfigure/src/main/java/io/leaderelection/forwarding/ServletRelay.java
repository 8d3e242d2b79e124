package io.leaderelection.forwarding;

import java.io.IOException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

import io.leaderelection.forwarding.http.Answer;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;

/**
 * Writes an answer to a servlet response as it arrives. The container's thread writes one
 * that is prompt and small, and is let go for any other.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Failures end up in "done".
final class ServletRelay implements AsyncListener {

	private static final long PROMPT_MILLIS = 50;

	private final HttpServletRequest request;

	private final HttpServletResponse response;

	private final boolean http1;

	private final boolean headOnly;

	private final Executor threads;

	/** Fails if the client has had only a part of the answer. */
	private final CompletableFuture<Boolean> done = new CompletableFuture<>();

	/** Once the container has ended the request, its response may serve another. */
	private volatile boolean ended;

	ServletRelay(HttpServletRequest request, HttpServletResponse response, Executor threads) {
		this.request = request;
		this.response = response;
		this.http1 = request.getProtocol().startsWith("HTTP/1");
		this.headOnly = request.getMethod().equals("HEAD");
		this.threads = threads;
	}

	/** If the answer breaks, the request is dispatched again, which must then throw. */
	void write(CompletableFuture<Answer> coming) {
		if (arrivesPromptly(coming) && coming.join().rest() == null) {
			step(() -> begin(coming.join()));
			this.done.join();
			return;
		}
		this.done.whenComplete((whole, failure) -> {
			coming.cancel(false);
			coming.thenAccept(Answer::abandon);
		});
		AsyncContext async = this.request.isAsyncSupported() ? this.request.startAsync(this.request, this.response)
				: null;
		if (async != null) {
			async.setTimeout(0);
			async.addListener(this);
			this.done.thenRun(async::complete).exceptionally((failure) -> {
				async.dispatch();
				return null;
			});
		}
		coming.thenAccept((answer) -> elsewhere(() -> begin(answer)));
		if (async == null) {
			this.done.join();
		}
	}

	private static boolean arrivesPromptly(CompletableFuture<?> coming) {
		try {
			coming.get(PROMPT_MILLIS, TimeUnit.MILLISECONDS);
			return true;
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
			return false;
		}
		catch (ExecutionException | TimeoutException ex) {
			return false;
		}
	}

	private void begin(Answer answer) throws IOException {
		boolean closes = "close".equals(this.response.getHeader("Connection"));
		this.response.reset();
		if (closes) {
			this.response.setHeader("Connection", "close");
		}
		this.response.setStatus(answer.status());
		answer.headers().forEach((name, value) -> {
			// HTTP/2 forbids that header.
			if (this.http1 || !name.equalsIgnoreCase("Connection")) {
				this.response.addHeader(name, value);
			}
		});
		Answer.Rest rest = answer.rest();
		if (rest != null && !this.http1) {
			this.response.setTrailerFields(this::trailers);
		}
		this.response.getOutputStream().write(answer.first());
		if (rest != null) {
			flushAndGoOn(rest);
			return;
		}
		if (this.headOnly) {
			// Over HTTP/2, Tomcat 11 would otherwise send nothing.
			this.response.flushBuffer();
		}
		this.done.complete(true);
	}

	// Tomcat ends a failed HTTP/2 stream like a whole one, unless the ending itself
	// fails.
	private Map<String, String> trailers() {
		if (this.done.isCompletedExceptionally()) {
			throw new IllegalStateException(Forwarder.CUT_SHORT);
		}
		return Map.of();
	}

	private void flushAndGoOn(Answer.Rest rest) throws IOException {
		this.response.flushBuffer();
		CompletableFuture<byte[]> next = rest.next();
		next.whenComplete((piece, failure) -> elsewhere(() -> {
			if (next.join().length == 0) {
				this.done.complete(true);
			}
			else {
				this.response.getOutputStream().write(next.join());
				flushAndGoOn(rest);
			}
		}));
	}

	private void elsewhere(Step step) {
		try {
			this.threads.execute(() -> step(step));
		}
		catch (OutOfMemoryError | RejectedExecutionException ex) {
			// The process can make no more threads, or is ending.
			this.done.completeExceptionally(ex);
		}
	}

	private void step(Step step) {
		try {
			if (!this.ended) {
				step.run();
			}
		}
		catch (IOException ex) {
			// The client has gone.
			this.done.complete(false);
		}
		catch (RuntimeException ex) {
			this.done.completeExceptionally(ex);
		}
	}

	@Override
	public void onComplete(AsyncEvent event) {
		this.ended = true;
		this.done.complete(false);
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
