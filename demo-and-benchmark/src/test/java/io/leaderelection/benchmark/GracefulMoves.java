package io.leaderelection.benchmark;

import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

import io.leaderelection.apps.plain.PlainApplication;
import io.leaderelection.harness.Application;
import io.leaderelection.harness.Arena;
import io.leaderelection.harness.Replica;
import io.leaderelection.harness.Waits;
import io.leaderelection.harness.Watchers;
import io.leaderelection.shardrecorder.MvcFeeds;
import io.leaderelection.shardrecorder.RecordedCarts;
import io.leaderelection.shardrecorder.RecordedShardEvents;
import io.leaderelection.shardrecorder.WebFluxFeeds;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * The slowest write while one of two replicas shuts down, with streams and long polls
 * open through both. The property {@code benchmark.boot} chooses another version of Boot.
 */
final class GracefulMoves {

	private static final int SHARDS = 16;

	private static final int CLIENTS = 4;

	private final AtomicLong items = new AtomicLong();

	private final Arena arena;

	private final Application application;

	private final Replica front;

	private GracefulMoves(Arena arena, Application application) {
		this.arena = arena;
		this.application = application;
		this.front = arena.start(application);
		arena.awaitEven(SHARDS);
	}

	static void measure() {
		measure("mvc", MvcFeeds.class);
		measure("webflux", WebFluxFeeds.class);
	}

	private static void measure(String stack, Class<?> feeds) {
		Application application = Application
			.outside(PlainApplication.class, System.getProperty("benchmark.boot", "3.5.16"), "starter," + stack)
			.with(Application.RECORDERS, "--leader-election.shards=" + SHARDS,
					"--leader-election.forwarding.enabled=true")
			.withSource(RecordedShardEvents.class, RecordedCarts.class, feeds);
		try (Arena arena = new Arena()) {
			arena.allowShards();
			GracefulMoves moves = new GracefulMoves(arena, application);
			List<Double> slowest = new ArrayList<>();
			try (Watchers ignored = new Watchers(moves.front.uri("").toString())) {
				for (int run = 0; run < Size.runs(5); run++) {
					slowest.add(moves.addAndStopAReplica());
				}
			}
			Samples.save("graceful-move-" + stack, slowest);
		}
	}

	private double addAndStopAReplica() {
		Replica leaver = this.arena.start(this.application);
		this.arena.awaitEven(SHARDS);
		try (Watchers ignored = new Watchers(leaver.uri("").toString())) {
			long warm = this.items.get() + 1000;
			slowestWriteWhile(() -> this.items.get() < warm);
			assertThat(leaver.output()).contains(MvcFeeds.OPENED);
			leaver.terminate();
			double slowest = slowestWriteWhile(leaver::isAlive);
			Waits.await("the leaver's saves")
				.untilAsserted(() -> assertThat(leaver.output()).contains(RecordedCarts.SAVED)
					.doesNotContain("drain timeout", "Graceful shutdown aborted"));
			return slowest;
		}
	}

	private double slowestWriteWhile(BooleanSupplier goOn) {
		return IntStream.range(0, CLIENTS).mapToObj((client) -> CompletableFuture.supplyAsync(() -> {
			double slowest = 0;
			while (goOn.getAsBoolean()) {
				slowest = Math.max(slowest, millisOfAWrite());
			}
			return slowest;
		}, (task) -> new Thread(task).start()))
			.toList()
			.stream()
			.mapToDouble(CompletableFuture::join)
			.max()
			.orElseThrow();
	}

	private double millisOfAWrite() {
		long item = this.items.incrementAndGet();
		long start = System.nanoTime();
		HttpResponse<String> answer = this.front.send("POST", "/carts/t" + item % 100 + "/" + item);
		double millis = (System.nanoTime() - start) / 1e6;
		assertThat(answer.statusCode()).isEqualTo(200);
		// Flat out, the clients would take the processors from the move.
		Waits.pause(Duration.ofMillis(10));
		return millis;
	}

	static String markdown() {
		Table table = Table.ofTargets("The slowest request in a graceful move, with streams open");
		table.target("MVC, ms", "%,.0f", Samples.worst("graceful-move-mvc"), 500);
		table.target("WebFlux, ms", "%,.0f", Samples.worst("graceful-move-webflux"), 500);
		return table.toString();
	}

}
