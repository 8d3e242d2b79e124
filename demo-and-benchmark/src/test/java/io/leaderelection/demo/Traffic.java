package io.leaderelection.demo;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

import io.leaderelection.harness.Replica;
import io.leaderelection.harness.Waits;

/**
 * A client that never retries, behind a stand-in for a Service: each order goes to a
 * replica at random, whoever owns its tenant.
 */
final class Traffic {

	private final HttpClient http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

	private final Map<String, URI> endpoints = new LinkedHashMap<>();

	private final List<CompletableFuture<Outcome>> orders = new ArrayList<>();

	private final Random random = new Random(1);

	Traffic() {
		Waits.inBackground(() -> {
			while (true) {
				send();
				Waits.pause(Duration.ofMillis(50));
			}
		});
	}

	synchronized void add(Replica replica) {
		this.endpoints.put(replica.name(), replica.uri("/"));
	}

	/** As Kubernetes does before it signals a pod. */
	void remove(String name) {
		synchronized (this) {
			this.endpoints.remove(name);
		}
		sent().forEach(CompletableFuture::join);
	}

	private synchronized void send() {
		if (!this.endpoints.isEmpty()) {
			String name = List.copyOf(this.endpoints.keySet()).get(this.random.nextInt(this.endpoints.size()));
			URI uri = this.endpoints.get(name).resolve("tenants/t" + this.random.nextInt(1000) + "/orders");
			long start = System.nanoTime();
			this.orders.add(this.http
				.sendAsync(HttpRequest.newBuilder(uri).POST(HttpRequest.BodyPublishers.noBody()).build(),
						HttpResponse.BodyHandlers.ofString())
				.handle((answer, failure) -> new Outcome(failure == null && answer.statusCode() == 200,
						failure == null && answer.body().contains("\"" + name + "_"), System.nanoTime() - start)));
		}
	}

	private synchronized List<CompletableFuture<Outcome>> sent() {
		return List.copyOf(this.orders);
	}

	/** Counts the requests since the last report. */
	String report() {
		Waits.await("some requests").until(() -> sent().size() >= 20);
		List<CompletableFuture<Outcome>> counted = sent();
		synchronized (this) {
			this.orders.subList(0, counted.size()).clear();
		}
		List<Outcome> outcomes = counted.stream().map(CompletableFuture::join).toList();
		return "%d requests: %d served by another replica, %d failed; the slowest took %d ms".formatted(outcomes.size(),
				outcomes.stream().filter((outcome) -> outcome.served() && !outcome.direct()).count(),
				outcomes.stream().filter((outcome) -> !outcome.served()).count(),
				TimeUnit.NANOSECONDS.toMillis(outcomes.stream().mapToLong(Outcome::nanos).max().orElseThrow()));
	}

	private record Outcome(boolean served, boolean direct, long nanos) {
	}

}
