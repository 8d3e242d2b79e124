package io.leaderelection.harness;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Posts keyed and leader-only writes, each once, beside {@link Watchers}. One thread
 * opens a connection for each write, and the others keep theirs. A write's line has its
 * name, its status or 0, when it began, its microseconds, and the answer.
 */
final class OneShotClient {

	static final String KEYED = "keyed";

	static final int THREADS = 4;

	private static final int TENANTS = 1000;

	private static final long PAUSE = TimeUnit.MILLISECONDS.toNanos(40);

	private OneShotClient() {
	}

	public static void main(String[] args) {
		System.setProperty("jdk.httpclient.allowRestrictedHeaders", "connection");
		new Watchers(args[0]);
		for (int thread = 0; thread < THREADS; thread++) {
			boolean keyed = thread > 0;
			String prefix = (keyed ? KEYED : "leader") + thread + "-";
			String connection = (thread == 1) ? "close" : "keep-alive";
			HttpClient http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
			new Thread(() -> {
				for (long number = 0;; number++) {
					String name = prefix + number;
					String path = keyed ? "/carts/t" + ThreadLocalRandom.current().nextInt(TENANTS) + "/" : "/writes/";
					long began = System.nanoTime();
					String[] outcome = post(http, args[0] + path + name, connection);
					System.out.println(name + " " + outcome[0] + " " + began + " " + (System.nanoTime() - began) / 1000
							+ " " + outcome[1].replace('\n', ' '));
					LockSupport.parkNanos(PAUSE);
				}
			}).start();
		}
	}

	/** The JDK never sends a POST again. */
	private static String[] post(HttpClient http, String url, String connection) {
		try {
			HttpResponse<String> answer = http.send(HttpRequest.newBuilder(URI.create(url))
				.headers("Accept", "application/json", "Connection", connection)
				.timeout(Duration.ofSeconds(30))
				.POST(HttpRequest.BodyPublishers.noBody())
				.build(), HttpResponse.BodyHandlers.ofString());
			return new String[] { Integer.toString(answer.statusCode()), answer.body() };
		}
		catch (IOException | InterruptedException ex) {
			return new String[] { "0", ex.toString() };
		}
	}

}
