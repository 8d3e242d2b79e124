package io.leaderelection.pod;

import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

import com.fasterxml.jackson.databind.JsonNode;
import org.jspecify.annotations.Nullable;

import io.leaderelection.election.LeaseStore;
import io.leaderelection.transport.ApiClient;
import io.leaderelection.transport.ApiException;
import io.leaderelection.transport.WatchListener;

/**
 * Keeps a selection of pods in view, by a list and then a watch, until it is closed. Its
 * callbacks run on the given serial executor, as must {@link #close}.
 */
final class PodWatch {

	private static final Duration TIMEOUT = Duration.ofSeconds(5);

	private static final long RETRY_SECONDS = 2;

	private static final long RETRY_REFUSAL_SECONDS = 60;

	private final ApiClient api;

	private final String selection;

	private final ScheduledExecutorService executor;

	private final Consumer<Collection<JsonNode>> onPods;

	private final Consumer<ApiException> onRefusal;

	private LeaseStore.@Nullable Watch watch;

	private boolean closed;

	PodWatch(ApiClient api, String selection, ScheduledExecutorService executor, Consumer<Collection<JsonNode>> onPods,
			Consumer<ApiException> onRefusal) {
		this.api = api;
		this.selection = selection;
		this.executor = executor;
		this.onPods = onPods;
		this.onRefusal = onRefusal;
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
			this.watch = this.api.watch(this.selection, list.at("/metadata/resourceVersion").asText(), TIMEOUT,
					new WatchListener() {

						@Override
						public void changed(JsonNode pod, boolean deleted) {
							PodWatch.this.executor.execute(() -> update(pods, pod, deleted));
						}

						@Override
						public void ended(ApiException cause) {
							PodWatch.this.executor.execute(() -> retry(cause));
						}

					});
		}
		catch (ApiException ex) {
			retry(ex);
		}
	}

	private void update(Map<String, JsonNode> pods, JsonNode pod, boolean deleted) {
		pods.compute(name(pod), (name, previous) -> deleted ? null : pod);
		if (!this.closed) {
			this.onPods.accept(pods.values());
		}
	}

	@SuppressWarnings("FutureReturnValueIgnored")
	private void retry(ApiException cause) {
		if (cause.isRefusal()) {
			this.onRefusal.accept(cause);
		}
		this.executor.schedule(this::open, cause.isRefusal() ? RETRY_REFUSAL_SECONDS : RETRY_SECONDS, TimeUnit.SECONDS);
	}

	void close() {
		this.closed = true;
		if (this.watch != null) {
			this.watch.close();
		}
	}

	static String name(JsonNode pod) {
		return pod.at("/metadata/name").asText();
	}

}
