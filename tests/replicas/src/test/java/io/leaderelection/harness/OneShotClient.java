package io.leaderelection.harness;

import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Posts keyed and leader-only writes, each once and on a new connection. A write's line
 * has its name, its status or 0, when it began, its microseconds, and the answer.
 */
final class OneShotClient {

	static final String KEYED = "keyed";

	static final int THREADS = 4;

	private static final int TENANTS = 1000;

	private static final int TIMEOUT_MILLIS = 30_000;

	private static final long PAUSE = TimeUnit.MILLISECONDS.toNanos(40);

	private OneShotClient() {
	}

	public static void main(String[] args) {
		System.setProperty("http.keepAlive", "false");
		for (int thread = 0; thread < THREADS; thread++) {
			boolean keyed = thread > 0;
			String prefix = (keyed ? KEYED : "leader") + thread + "-";
			new Thread(() -> {
				for (long number = 0;; number++) {
					String name = prefix + number;
					long began = System.nanoTime();
					String[] outcome = post(
							args[0] + (keyed ? "/tenants/t" + ThreadLocalRandom.current().nextInt(TENANTS) + "/orders?"
									: "/writes/") + name);
					System.out.println(name + " " + outcome[0] + " " + began + " " + (System.nanoTime() - began) / 1000
							+ " " + outcome[1].replace('\n', ' '));
					LockSupport.parkNanos(PAUSE);
				}
			}).start();
		}
	}

	private static String[] post(String url) {
		try {
			HttpURLConnection connection = (HttpURLConnection) URI.create(url).toURL().openConnection(Proxy.NO_PROXY);
			connection.setConnectTimeout(TIMEOUT_MILLIS);
			connection.setReadTimeout(TIMEOUT_MILLIS);
			connection.setRequestProperty("Accept", "application/json");
			// The JDK never sends a streamed request again.
			connection.setFixedLengthStreamingMode(0);
			connection.setDoOutput(true);
			connection.getOutputStream().close();
			int status = connection.getResponseCode();
			try (InputStream body = (status < 400) ? connection.getInputStream() : connection.getErrorStream()) {
				return new String[] { Integer.toString(status),
						(body != null) ? new String(body.readAllBytes(), StandardCharsets.UTF_8) : "" };
			}
		}
		catch (IOException ex) {
			return new String[] { "0", ex.toString() };
		}
	}

}
