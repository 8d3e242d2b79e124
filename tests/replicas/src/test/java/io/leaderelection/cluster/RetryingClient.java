package io.leaderelection.cluster;

import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;

/**
 * Posts numbered writes without a break, over connections that it keeps open. It tries
 * again after a 503 or a refused connection, and after nothing else. Each write's line
 * has its outcome, its name and its number of attempts.
 */
final class RetryingClient {

	static final String WRITTEN = "written ";

	static final int THREADS = 4;

	private static final HttpClient client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

	private RetryingClient() {
	}

	public static void main(String[] args) {
		for (int thread = 0; thread < THREADS; thread++) {
			String prefix = thread + "-";
			new Thread(() -> {
				for (long number = 0;; number++) {
					System.out.println(write(args[0], prefix + number));
				}
			}).start();
		}
	}

	private static String write(String url, String id) {
		HttpRequest request = HttpRequest.newBuilder(URI.create(url + id))
			.timeout(Duration.ofSeconds(30))
			.POST(HttpRequest.BodyPublishers.noBody())
			.build();
		try {
			for (int attempt = 1;; attempt++) {
				int status = send(request);
				if (status != 503) {
					return ((status == 200) ? WRITTEN : "status-" + status + " ") + id + " " + attempt;
				}
				Thread.sleep(100);
			}
		}
		catch (IOException | InterruptedException ex) {
			return "failed " + id + " " + ex;
		}
	}

	private static int send(HttpRequest request) throws IOException, InterruptedException {
		try {
			return client.send(request, BodyHandlers.discarding()).statusCode();
		}
		catch (ConnectException ex) {
			return 503;
		}
	}

}
