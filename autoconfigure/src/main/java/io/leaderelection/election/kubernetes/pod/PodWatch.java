package io.leaderelection.election.kubernetes.pod;

import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

import com.fasterxml.jackson.databind.JsonNode;
import io.leaderelection.election.kubernetes.http.ApiClient;
import io.leaderelection.election.kubernetes.http.ApiException;
import io.leaderelection.election.kubernetes.http.WatchListener;
import io.leaderelection.election.rules.LeaseStore;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a selection of pods in view, by a list and then a watch, until it is closed. Its
 * callbacks run on the given serial executor, as must {@link #keepFresh} and
 * {@link #close}.
 */
final class PodWatch {

	private static final Duration TIMEOUT = Duration.ofSeconds(5);

	private static final long RETRY_SECONDS = 2;

	private static final long RETRY_REFUSAL_SECONDS = 60;

	/** Fewer are the ordinary end of a watch, or a server's restart. */
	private static final int FAILURES_IN_TROUBLE = 3;

	/** A watch that a proxy ends at once does not count as working. */
	private static final long WORKS_AFTER_SECONDS = 5;

	private static final Duration TRUSTED_FOR = Duration.ofMinutes(5);

	private final ApiClient api;

	private final String selection;

	private final ScheduledExecutorService executor;

	private final Consumer<Collection<JsonNode>> onPods;

	private final Consumer<ApiException> onTrouble;

	private volatile @Nullable String trouble;

	private int failures;

	private LeaseStore.@Nullable Watch watch;

	/** Counts the watches, so that what an earlier one has queued is dropped. */
	private int generation;

	private long openedAt;

	private long leaseWatchId;

	private boolean closed;

	PodWatch(ApiClient api, String selection, ScheduledExecutorService executor, Consumer<Collection<JsonNode>> onPods,
			Consumer<ApiException> onTrouble) {
		this.api = api;
		this.selection = selection;
		this.executor = executor;
		this.onPods = onPods;
		this.onTrouble = onTrouble;
		executor.execute(this::open);
	}

	private void open() {
		if (this.closed) {
			return;
		}
		try {
			JsonNode list = this.api.get(this.selection, TIMEOUT);
			Map<String, JsonNode> pods = new HashMap<>();
			list.path("items").forEach((pod) -> pods.put(name(pod), pod));
			this.onPods.accept(pods.values());
			if (this.closed) {
				return;
			}
			this.openedAt = System.nanoTime();
			// Bookmarks keep a load balancer from dropping the connection as idle.
			this.watch = this.api.watch(this.selection + "&allowWatchBookmarks=true",
					list.at("/metadata/resourceVersion").asText(), TIMEOUT, listener(pods, this.generation));
			awaitProof(this.generation);
		}
		catch (ApiException ex) {
			retry(ex);
		}
	}

	@SuppressWarnings("FutureReturnValueIgnored")
	private void awaitProof(int generation) {
		if (this.failures > 0) {
			this.executor.schedule(() -> ifCurrent(generation, () -> {
				this.failures = 0;
				this.trouble = null;
			}), WORKS_AFTER_SECONDS, TimeUnit.SECONDS);
		}
	}

	/** Why the pods are not in view. Any thread may ask. */
	Optional<String> trouble() {
		return Optional.ofNullable(this.trouble);
	}

	private WatchListener listener(Map<String, JsonNode> pods, int generation) {
		return new WatchListener() {

			@Override
			public void changed(JsonNode pod, boolean deleted) {
				ifCurrent(generation, () -> {
					pods.compute(name(pod), (name, previous) -> deleted ? null : pod);
					PodWatch.this.onPods.accept(pods.values());
				});
			}

			@Override
			public void ended(ApiException cause) {
				ifCurrent(generation, () -> {
					endWatch();
					retry(cause);
				});
			}

		};
	}

	private void ifCurrent(int generation, Runnable action) {
		this.executor.execute(() -> {
			if (generation == this.generation) {
				action.run();
			}
		});
	}

	/**
	 * Starts over if the watch may have gone silent, which looks just like pods that do
	 * not change. It is suspect when it is old, and when the Lease's watch, whose silence
	 * does show, has had to be reopened.
	 */
	void keepFresh(long leaseWatchId, long now) {
		boolean leaseWatchReopened = this.leaseWatchId != 0 && this.leaseWatchId != leaseWatchId;
		this.leaseWatchId = leaseWatchId;
		if (this.watch != null && (leaseWatchReopened || now - this.openedAt > TRUSTED_FOR.toNanos())) {
			endWatch();
			open();
		}
	}

	@SuppressWarnings("FutureReturnValueIgnored")
	private void retry(ApiException cause) {
		if (++this.failures >= FAILURES_IN_TROUBLE || cause.isRefusal()) {
			this.trouble = cause.getMessage();
			this.onTrouble.accept(cause);
		}
		this.executor.schedule(this::open, cause.isRefusal() ? RETRY_REFUSAL_SECONDS : RETRY_SECONDS, TimeUnit.SECONDS);
	}

	void close() {
		this.closed = true;
		endWatch();
	}

	private void endWatch() {
		this.generation++;
		if (this.watch != null) {
			this.watch.close();
			this.watch = null;
		}
	}

	static String name(JsonNode pod) {
		return pod.at("/metadata/name").asText();
	}

}
