package io.leaderelection.benchmark;

import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import io.leaderelection.harness.Application;
import io.leaderelection.harness.Arena;
import io.leaderelection.harness.Replica;
import io.leaderelection.harness.ShardLedger.Spread;
import io.leaderelection.harness.Waits;
import io.leaderelection.shardrecorder.RecordedShardEvents;
import io.leaderelection.shards.rules.KeyHash;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * What forwarding costs a request. The handler does next to nothing, which is the worst
 * case. What is compared takes turns, so that both sides meet the same load.
 */
final class Forwarding {

	private static final int SHARDS = 64;

	private static final int CLIENTS = 4;

	private static final int ROUNDS = 25;

	private Forwarding() {
	}

	static void measure() {
		try (Arena arena = new Arena()) {
			arena.allowShards();
			Application sample = Application.sample()
				.withSource(RecordedShardEvents.class)
				.withJvmOptions("-XX:TieredStopAtLevel=4")
				.with("--leader-election.shards=" + SHARDS);
			Replica on = arena.start(sample);
			Replica front = arena.start(sample);
			Replica off = arena.start(sample.with("--leader-election.forwarding.enabled=false"));
			Spread spread = arena.awaitEven(SHARDS);
			URI direct = on.uri(pathOwnedBy(on, spread));
			URI forwarded = front.uri(pathOwnedBy(on, spread));
			URI plain = off.uri(pathOwnedBy(off, spread));
			// Both owners get the same number, until the JIT compilers are done.
			for (int round = 0; round < Size.runs(ROUNDS); round++) {
				requestsPerSecond(forwarded, 1000);
				requestsPerSecond(direct, 500);
				requestsPerSecond(plain, 1500);
			}
			times("light", direct, forwarded, Forwarding::post);
			HttpClient http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
			times("usual", direct, forwarded,
					(uri) -> assertThat(Waits.get(() -> http.send(
							HttpRequest.newBuilder(uri).POST(HttpRequest.BodyPublishers.noBody()).build(),
							HttpResponse.BodyHandlers.ofString()))
						.statusCode()).isEqualTo(200));
			throughput(direct, plain);
		}
	}

	private static String pathOwnedBy(Replica owner, Spread spread) {
		return IntStream.range(0, 10_000)
			.mapToObj((number) -> "t" + number)
			.filter((key) -> spread.terms().get(KeyHash.shardOf(key, SHARDS)).name().equals(owner.name()))
			.map((key) -> "/tenants/" + key + "/orders")
			.findFirst()
			.orElseThrow();
	}

	private static void times(String client, URI direct, URI forwarded, Consumer<URI> send) {
		Map<URI, List<Double>> micros = Map.of(direct, new ArrayList<>(), forwarded, new ArrayList<>());
		int count = 100 * Size.runs(ROUNDS);
		// The first half warms the client.
		for (int number = -count; number < count; number++) {
			for (URI uri : List.of(direct, forwarded)) {
				long start = System.nanoTime();
				send.accept(uri);
				if (number >= 0) {
					micros.get(uri).add((System.nanoTime() - start) / 1e3);
				}
			}
		}
		Samples.save("forwarding-direct-" + client, micros.get(direct));
		Samples.save("forwarding-forwarded-" + client, micros.get(forwarded));
	}

	private static void throughput(URI on, URI off) {
		List<Double> percents = new ArrayList<>();
		for (int round = 0; round < Size.runs(ROUNDS); round++) {
			double before = requestsPerSecond(off, 500);
			double with = requestsPerSecond(on, 500) + requestsPerSecond(on, 500);
			percents.add(100 * with / (before + requestsPerSecond(off, 500)));
		}
		Samples.save("forwarding-throughput", percents);
	}

	private static double requestsPerSecond(URI uri, int count) {
		long start = System.nanoTime();
		Stream.generate(() -> CompletableFuture.runAsync(
				() -> IntStream.range(0, count / CLIENTS).forEach((number) -> post(uri)),
				(client) -> new Thread(client).start()))
			.limit(CLIENTS)
			.toList()
			.forEach(CompletableFuture::join);
		return count * 1e9 / (System.nanoTime() - start);
	}

	/** With the lightest client that the JDK has. It throws on an error's status. */
	private static void post(URI uri) {
		Waits.run(() -> {
			HttpURLConnection connection = (HttpURLConnection) uri.toURL().openConnection(Proxy.NO_PROXY);
			connection.setRequestMethod("POST");
			connection.setRequestProperty("Accept", "*/*");
			try (InputStream body = connection.getInputStream()) {
				body.readAllBytes();
			}
		});
	}

	static String markdown() {
		Table times = new Table("Median time of a request, microseconds", "Direct", "Forwarded", "Ratio");
		for (String client : List.of("usual", "light")) {
			String direct = "forwarding-direct-" + client;
			String forwarded = "forwarding-forwarded-" + client;
			times.row(client.equals("usual") ? "From `HttpClient`" : "From `HttpURLConnection`", Table.median(direct),
					Table.median(forwarded), Table.figure("%.1f", Samples.median(forwarded) / Samples.median(direct)));
		}
		Table throughput = new Table("Throughput of an owner", "Ratio");
		throughput.row("Forwarding on, against off",
				Table.figure("%.2f", Samples.median("forwarding-throughput") / 100));
		return times.toString() + throughput;
	}

}
