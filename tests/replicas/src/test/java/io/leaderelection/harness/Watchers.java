package io.leaderelection.harness;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.List;
import java.util.stream.IntStream;

import io.leaderelection.shardrecorder.MvcFeeds;

/**
 * Keeps a stream or a long poll of {@link MvcFeeds} open for each of some tenants, and
 * reconnects whenever one ends. It needs only the JDK.
 */
public final class Watchers implements AutoCloseable {

	public static final List<String> TENANTS = IntStream.range(0, 24).mapToObj((number) -> "t" + number).toList();

	/** Few exports, since each takes one of the eight threads of Boot's executor. */
	private static final List<String> FEEDS = List.of("events", "poll", "export", "events", "poll", "short-poll");

	private final HttpClient http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

	private final List<Thread> threads;

	public Watchers(String url) {
		this.threads = IntStream.range(0, TENANTS.size())
			.mapToObj((number) -> URI
				.create(url + "/feeds/" + TENANTS.get(number) + "/" + FEEDS.get(number % FEEDS.size())))
			.map((feed) -> new Thread(() -> watch(feed)))
			.toList();
		this.threads.forEach(Thread::start);
	}

	/** Whether every tenant's feed has been opened, by some replicas' output. */
	public static boolean areServedIn(String output) {
		return TENANTS.stream().allMatch((tenant) -> output.contains(MvcFeeds.OPENED + tenant + "\n"));
	}

	private void watch(URI feed) {
		try {
			while (true) {
				try {
					this.http.send(HttpRequest.newBuilder(feed).build(), BodyHandlers.discarding());
				}
				catch (IOException broken) {
					// That is how a drain ends an export.
				}
				Thread.sleep(100);
			}
		}
		catch (InterruptedException closed) {
			Thread.currentThread().interrupt();
		}
	}

	@Override
	public void close() {
		this.threads.forEach(Thread::interrupt);
	}

}
