package io.leaderelection.election.kubernetes.http;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/**
 * What the transport's tests share.
 */
final class Clients {

	static final Duration PATIENT = Duration.ofSeconds(20);

	static final String LEASES = "apis/leases?limit=1";

	private Clients() {
	}

	static ConfigBuilder to(String url) {
		return new ConfigBuilder(Config.empty()).withMasterUrl(url);
	}

	static ConditionFactory await() {
		return Awaitility.await().atMost(PATIENT).pollInterval(Duration.ofMillis(10));
	}

	/** The JDK clients' selector threads, and the starter's. */
	static List<Thread> threadsSince(Set<Thread> before) {
		return Thread.getAllStackTraces()
			.keySet()
			.stream()
			.filter((thread) -> !before.contains(thread)
					&& thread.getName().matches("HttpClient-.*|leader-election-http"))
			.toList();
	}

	static List<Thread> selectorsSince(Set<Thread> before) {
		return threadsSince(before).stream().filter((thread) -> thread.getName().startsWith("HttpClient-")).toList();
	}

	static final class Heard implements WatchListener {

		final List<String> lines = new CopyOnWriteArrayList<>();

		@Override
		public void changed(JsonNode object, boolean deleted) {
			this.lines.add((deleted ? "deleted " : "changed ") + object.path("name").asText());
		}

		@Override
		public void ended(ApiException cause) {
			this.lines.add(cause.getMessage());
		}

	}

}
