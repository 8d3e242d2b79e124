package io.leaderelection.election.kubernetes.http;

import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.leaderelection.election.concurrent.Threads;
import io.leaderelection.election.rules.LeaseStore;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Single attempts with a hard deadline, on threads and connections of its own. Any number
 * of threads may call it at once.
 * <p>
 * An attempt runs on another thread than its caller, so the deadline also holds when a
 * name lookup or a credential plugin hangs, or the HTTP client's own thread has died.
 */
public final class ApiClient implements AutoCloseable {

	private static final Logger logger = LoggerFactory.getLogger(ApiClient.class);

	private final Connector connector;

	private final Answers answers;

	private final ConnectionPool pool;

	private final ExecutorService attempts = Threads.parallel("http");

	private final Set<WatchStream> watches = ConcurrentHashMap.newKeySet();

	public ApiClient(Connector connector) {
		this.connector = connector;
		this.answers = new Answers(connector.route());
		this.pool = new ConnectionPool(connector::open);
	}

	/** Does the slow set-up, so that the first request is not charged for it. */
	public void connect() {
		try {
			this.pool.keep(this.pool.take());
			Json.parse("{}");
		}
		catch (RuntimeException | LinkageError ex) {
			logger.debug("The first request will meet and report this", ex);
		}
	}

	public JsonNode get(String path, Duration timeout) throws ApiException {
		return call("GET", path, null, timeout);
	}

	public JsonNode call(String method, String path, @Nullable JsonNode body, Duration timeout) throws ApiException {
		return attempt(timeout, () -> {
			HttpClient connection = this.pool.take();
			boolean reusable = false;
			try {
				HttpRequest.Builder request = request(connection, path);
				if (body != null) {
					request.method(method, method.equals("PATCH") ? "application/merge-patch+json" : "application/json",
							body.toString());
				}
				Exchange exchange = new Exchange(connection, request.build());
				String text = exchange.readAll();
				// A 401 may mean an expired client certificate, which only a new
				// connection replaces. Only Events are posted, too rarely to keep one.
				reusable = exchange.response().code() != 401 && !method.equals("POST");
				if (!exchange.response().isSuccessful()) {
					throw refusal(exchange.response(), "", text);
				}
				return this.answers.parse(text);
			}
			finally {
				if (reusable) {
					this.pool.keep(connection);
				}
				else {
					this.pool.discard(connection);
				}
			}
		});
	}

	/**
	 * Watches a collection, whose path has a query, until the listener hears of the end.
	 */
	public LeaseStore.Watch watch(String path, String afterVersion, Duration timeout, WatchListener listener)
			throws ApiException {
		WatchStream stream = new WatchStream(this.answers, listener);
		this.watches.add(stream);
		stream.whenClosed(() -> this.watches.remove(stream));
		try {
			return attempt(timeout, () -> open(stream, path + "&watch=true&resourceVersion=" + encode(afterVersion)));
		}
		catch (ApiException ex) {
			stream.close();
			throw ex;
		}
	}

	private WatchStream open(WatchStream stream, String path) throws Exception {
		HttpClient connection = this.connector.open();
		stream.whenClosed(connection::close);
		Exchange exchange = new Exchange(connection, request(connection, path).forStreaming().build());
		stream.whenClosed(exchange.response().body()::cancel);
		if (!exchange.response().isSuccessful()) {
			throw refusal(exchange.response(), " for the verb \"watch\"", exchange.readAll());
		}
		exchange.stream(stream::received, stream::ended);
		return stream;
	}

	private HttpRequest.Builder request(HttpClient connection, String path) {
		return connection.newHttpRequestBuilder().uri(this.connector.route().resolve(path));
	}

	private ApiException refusal(HttpResponse<?> response, String occasion, String text) {
		if (response.code() == 401) {
			this.connector.suspectCertificates();
		}
		return this.answers.refusal(response, occasion, text);
	}

	private <T> T attempt(Duration timeout, Callable<T> work) throws ApiException {
		Future<T> attempt;
		try {
			attempt = this.attempts.submit(work);
		}
		catch (RejectedExecutionException ex) {
			throw this.answers.failure("The client is closed");
		}
		try {
			return attempt.get(timeout.toNanos(), TimeUnit.NANOSECONDS);
		}
		catch (TimeoutException ex) {
			throw this.answers.failure("The API server did not answer in time");
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
			throw this.answers.failure("The request was interrupted");
		}
		catch (ExecutionException ex) {
			if (ex.getCause() instanceof ApiException answered) {
				throw answered;
			}
			// A rejected certificate may look like any broken connection.
			this.connector.suspectCertificates();
			throw this.answers.failure("Cannot reach the API server: " + Answers.cause(ex));
		}
		finally {
			attempt.cancel(true);
		}
	}

	public static String encode(String text) {
		return URLEncoder.encode(text, StandardCharsets.UTF_8);
	}

	/** Ends all requests, watches, connections and threads, for good. */
	@Override
	public void close() {
		this.attempts.shutdownNow();
		this.watches.forEach(WatchStream::close);
		this.pool.close();
	}

}
