package io.leaderelection.election.kubernetes.http;

import java.net.URI;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.http.BasicBuilder;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.http.Interceptor;
import io.fabric8.kubernetes.client.http.StandardHttpRequest;
import io.leaderelection.election.concurrent.Threads;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Asks fabric8 for the token on another thread, and goes on with the last one if that is
 * slow or fails. The source may be a credential plugin, or a token provider whose lock
 * the application's threads hold.
 * <p>
 * A kubeconfig is asked once a minute. fabric8 keeps to that only while it finds a token,
 * and would run a plugin that gives a client certificate for every request.
 */
final class LastKnownToken implements Interceptor {

	private static final Logger logger = LoggerFactory.getLogger(LastKnownToken.class);

	private static final String HEADER = "Authorization";

	private static final Duration PATIENCE = Duration.ofMillis(100);

	private final Interceptor source;

	private final long intervalNanos;

	private final Executor executor = Threads.parallel("token");

	private CompletableFuture<Void> lookup = CompletableFuture.completedFuture(null);

	private volatile @Nullable String last;

	/** When the source last answered, with or without a token. */
	private volatile @Nullable Long answeredAt;

	private volatile boolean failing;

	LastKnownToken(Interceptor source, Config config) {
		this.source = source;
		boolean fromApplication = config.getOauthTokenProvider() != null || config.getOauthToken() != null;
		this.intervalNanos = fromApplication ? 0 : TimeUnit.MINUTES.toNanos(1);
	}

	@Override
	public void before(BasicBuilder builder, HttpRequest request, RequestTags tags) {
		boolean first = this.answeredAt == null;
		try {
			lookUp(request, tags).get(first ? Long.MAX_VALUE : PATIENCE.toNanos(), TimeUnit.NANOSECONDS);
			this.failing = false;
		}
		catch (ExecutionException | TimeoutException ex) {
			if (first) {
				throw new CompletionException(ex);
			}
			if (ex instanceof ExecutionException && !this.failing) {
				this.failing = true;
				// Only its class, since a plugin's message may quote a credential.
				logger.warn("The token cannot be refreshed ({}), so the last one stays in use",
						Objects.requireNonNullElse(ex.getCause(), ex).getClass().getName());
			}
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
			throw new CompletionException(ex);
		}
		applyTo(builder);
	}

	private synchronized CompletableFuture<Void> lookUp(HttpRequest request, RequestTags tags) {
		Long answeredAt = this.answeredAt;
		if (this.lookup.isDone() && (answeredAt == null || System.nanoTime() - answeredAt >= this.intervalNanos)) {
			this.lookup = CompletableFuture.runAsync(() -> {
				HttpRequest.Builder blank = blank(request.uri());
				this.source.before(blank, request, tags);
				this.last = blank.build().header(HEADER);
				this.answeredAt = System.nanoTime();
			}, this.executor);
		}
		return this.lookup;
	}

	/** After a 401 the last token is worthless, so this does wait. */
	@Override
	public CompletableFuture<Boolean> afterFailure(BasicBuilder builder, HttpResponse<?> response, RequestTags tags) {
		HttpRequest.Builder blank = blank(response.request().uri());
		return this.source.afterFailure(blank, response, tags).thenApply((refreshed) -> {
			if (refreshed) {
				this.last = blank.build().header(HEADER);
				applyTo(builder);
			}
			return refreshed;
		});
	}

	private void applyTo(BasicBuilder builder) {
		String token = this.last;
		if (token != null) {
			builder.setHeader(HEADER, token);
		}
	}

	private static HttpRequest.Builder blank(URI uri) {
		return new StandardHttpRequest.Builder().uri(uri);
	}

}
