package io.leaderelection.forwarding;

import java.net.URI;
import java.net.http.HttpClient;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

import javax.net.ssl.SSLContext;

import io.leaderelection.NotLeaderException;
import io.leaderelection.election.concurrent.ClosableHttpClient;
import io.leaderelection.election.concurrent.Threads;
import io.leaderelection.election.config.LeaderElectionProperties;
import io.leaderelection.forwarding.ForwardingMonitor.Outcome;
import io.leaderelection.forwarding.ForwardingMonitor.Passage;
import io.micrometer.observation.Observation;
import org.jspecify.annotations.Nullable;

/**
 * Holds a request until a replica takes it. If that replica turns out to be this one, the
 * request is sent to it like any other.
 */
public final class Forwarder implements AutoCloseable {

	/** Counts requests until their answers begin, so a stream is not among them. */
	static final int MOST_REQUESTS = 512;

	private static final int MOST_BYTES = 32 << 20;

	private static final long FIRST_PAUSE_MILLIS = 5;

	private static final long LONGEST_PAUSE_MILLIS = 100;

	private final Semaphore places = new Semaphore(MOST_REQUESTS);

	private final Semaphore bytes;

	private final Duration waitTime;

	private final int maxBody;

	private final Function<@Nullable String, Optional<URI>> holders;

	private final ForwardingMonitor monitor;

	private final ExecutorService threads = Threads.parallel("forwarding");

	private final ClosableHttpClient http;

	private final SilenceWatch silence;

	/**
	 * Creates it.
	 * @param holders gives the address of a key's owner, or of the leader for no key
	 * @param tls for addresses with https, if this replica serves it too
	 */
	public Forwarder(LeaderElectionProperties properties, Function<@Nullable String, Optional<URI>> holders,
			@Nullable SSLContext tls, ForwardingMonitor monitor) {
		this.waitTime = properties.forwarding().waitTime();
		this.maxBody = Math.toIntExact(properties.forwarding().maxBody().toBytes());
		this.bytes = new Semaphore(Math.max(MOST_BYTES, this.maxBody));
		this.holders = holders;
		this.monitor = monitor;
		this.silence = new SilenceWatch(properties.drainTimeout());
		HttpClient.Builder http = HttpClient.newBuilder()
			.version(HttpClient.Version.HTTP_1_1)
			.followRedirects(HttpClient.Redirect.NEVER)
			.proxy(HttpClient.Builder.NO_PROXY)
			.connectTimeout(Duration.ofSeconds(2))
			// Saves changes of thread. Nothing that the client calls may block.
			.executor(Runnable::run);
		this.http = new ClosableHttpClient((tls != null) ? http.sslContext(tls) : http);
	}

	boolean isIdle() {
		return this.places.availablePermits() == MOST_REQUESTS;
	}

	int maxBody() {
		return this.maxBody;
	}

	@Nullable Observation currentObservation() {
		return this.monitor.current();
	}

	Executor threads() {
		return this.threads;
	}

	/**
	 * Finds the answer to a request that the guard has refused. The future never fails.
	 * Cancelling it ends a hold.
	 * @param request null if it could not be kept
	 * @param mark what another replica has marked it with, if one has
	 * @param parent the request's own observation
	 * @param thread where to wait: {@link #threads()}, unless the caller can spare its
	 * own
	 */
	CompletableFuture<Answer> answer(@Nullable KeptRequest request, NotLeaderException refusal, @Nullable String mark,
			@Nullable Observation parent, Executor thread) {
		if (mark != null) {
			return CompletableFuture.completedFuture(Answer.refusal(mark));
		}
		Passage passage = this.monitor.start((request != null) ? request.headers() : Headers.none(), parent);
		if (request == null || !reserve(request)) {
			passage.end((request == null) ? Outcome.UNSUITABLE : Outcome.OVERLOADED);
			return CompletableFuture.completedFuture(Answer.refusal(null));
		}
		CompletableFuture<Answer> result = new CompletableFuture<>();
		try {
			thread.execute(() -> settle(request, refusal.key().orElse(null), passage, result));
		}
		catch (OutOfMemoryError | RejectedExecutionException ex) {
			// The process can make no more threads, or this is closed.
			release(request);
			passage.end(Outcome.OVERLOADED);
			result.complete(Answer.refusal(null));
		}
		return result;
	}

	private boolean reserve(KeptRequest request) {
		if (!this.places.tryAcquire()) {
			return false;
		}
		boolean fits = this.bytes.tryAcquire(request.body().length);
		if (!fits) {
			this.places.release();
		}
		return fits;
	}

	private void release(KeptRequest request) {
		this.bytes.release(request.body().length);
		this.places.release();
	}

	private void settle(KeptRequest request, @Nullable String key, Passage passage, CompletableFuture<Answer> result) {
		Answer answer = Answer.lost();
		try {
			answer = hold(request, key, passage, result::isCancelled);
		}
		catch (InterruptedException ex) {
			passage.end(Outcome.BROKEN);
		}
		finally {
			release(request);
			if (!result.complete(answer)) {
				answer.abandon();
			}
		}
	}

	private Answer hold(KeptRequest request, @Nullable String key, Passage passage, BooleanSupplier clientHasLeft)
			throws InterruptedException {
		long deadline = System.nanoTime() + this.waitTime.toNanos();
		for (long pause = FIRST_PAUSE_MILLIS; !clientHasLeft.getAsBoolean(); pause = Math.min(2 * pause,
				LONGEST_PAUSE_MILLIS)) {
			Optional<URI> holder = this.holders.apply(key).filter(Forwarder::isHttp);
			Optional<Answer> answer = holder.isPresent() ? send(request, key, holder.get(), passage) : Optional.empty();
			if (answer.isPresent()) {
				return answer.get();
			}
			long left = TimeUnit.NANOSECONDS.toMillis(deadline - System.nanoTime());
			if (left <= 0) {
				break;
			}
			passage.held();
			Thread.sleep(Math.min(pause, left));
		}
		passage.end(Outcome.NO_OWNER);
		return Answer.refusal(null);
	}

	private static boolean isHttp(URI address) {
		return "http".equalsIgnoreCase(address.getScheme()) || "https".equalsIgnoreCase(address.getScheme());
	}

	/** Empty if the request may be sent again. */
	private Optional<Answer> send(KeptRequest request, @Nullable String key, URI holder, Passage passage)
			throws InterruptedException {
		Attempt attempt = new Attempt(this.http.client(), holder, request);
		this.silence.add(attempt, () -> this.holders.apply(key).filter(holder::equals).isPresent());
		try {
			Optional<Answer> answer = attempt.send();
			answer.ifPresentOrElse((begun) -> {
				begun.whenEnded(() -> this.silence.remove(attempt));
				passage.end(Outcome.FORWARDED);
			}, () -> this.silence.remove(attempt));
			return answer;
		}
		catch (ExecutionException ex) {
			this.silence.remove(attempt);
			// The client's own checks of the method, the URL and the headers.
			if (!attempt.wasSent() && ex.getCause() instanceof IllegalArgumentException) {
				passage.end(Outcome.UNSUITABLE);
				return Optional.of(Answer.refusal(null));
			}
			passage.broke(holder, ex);
			return Optional.of(Answer.lost());
		}
	}

	/** The web server has stopped by now, so no client waits for an answer. */
	@Override
	public void close() {
		this.silence.close();
		this.http.close();
		this.threads.shutdownNow();
	}

}
