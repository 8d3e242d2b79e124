package io.leaderelection.benchmark;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Predicate;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.leaderelection.harness.Child;
import io.leaderelection.harness.PodView;
import io.leaderelection.harness.Release;
import io.leaderelection.harness.Waits;

/**
 * The part that times the leader Service, from the start of {@code kubectl delete} on the
 * leader's pod: until a successor is its ready endpoint, and until one answers through
 * it.
 */
final class Routing {

	private static final int RUNS = Size.runs(15);

	private static final String SERVICE = Release.NAME + "-leader";

	private static final ObjectMapper JSON = new ObjectMapper();

	private Routing() {
	}

	static void measure() {
		List<Double> untilReady = new ArrayList<>();
		List<Double> untilAnswered = new ArrayList<>();
		try (Release release = new Release()) {
			release.helm("--wait", "leaderElection.leaderService.enabled=true", "preStopSeconds=5");
			try (Lines endpoints = new Lines(release.node.inside(watchEndpoints(release)));
					Lines answers = new Lines(release.node.inside("curl", "--silent", "--no-buffer", "--noproxy", "*",
							"--max-time", "1", "--rate", "25/s", "-H", "Connection: close", "-w", "\\n",
							release.serviceUrl(SERVICE) + "/leader?[1-1000000]"))) {
				for (int run = 0; run < RUNS; run++) {
					release.awaitPods(3, PodView::isReady);
					String leader = release.leader().name();
					answers.first(System.nanoTime(), (line) -> isLeading(line) && line.contains(leader));
					// Past the limits on how often endpoints and proxy rules are
					// rewritten.
					Waits.pause(Duration.ofMillis(ThreadLocalRandom.current().nextLong(2000, 4000)));
					long deleted = release.node
						.runAndTellStart(release.kubectlCommand("delete", "pod", leader, "--wait=false"));
					long ready = endpoints.first(deleted, (line) -> hasReadyPodOtherThan(leader, line));
					long answered = answers.first(deleted, (line) -> isLeading(line) && !line.contains(leader));
					untilReady.add((ready - deleted) / 1e6);
					untilAnswered.add((answered - deleted) / 1e6);
				}
			}
		}
		Samples.save("routing-ready", untilReady);
		Samples.save("routing-answered", untilAnswered);
	}

	/** Prints each change as one line of JSON. */
	private static String[] watchEndpoints(Release release) {
		return release.kubectlCommand("get", "endpointslices", "-l", "kubernetes.io/service-name=" + SERVICE, "--watch",
				"--output-watch-events", "-o", "json");
	}

	private static boolean hasReadyPodOtherThan(String leader, String event) {
		for (JsonNode endpoint : Waits.get(() -> JSON.readTree(event)).at("/object/endpoints")) {
			String pod = endpoint.at("/targetRef/name").asText();
			if (endpoint.at("/conditions/ready").asBoolean() && !pod.equals(leader)) {
				return true;
			}
		}
		return false;
	}

	private static boolean isLeading(String answer) {
		return answer.contains("\"leading\":true");
	}

	/**
	 * A command's output, each line with the time of its arrival.
	 */
	private static final class Lines implements AutoCloseable {

		private final Queue<Line> lines = new ConcurrentLinkedQueue<>();

		private final Child child;

		Lines(String... command) {
			this.child = new Child(new ProcessBuilder(command),
					(text) -> this.lines.add(new Line(System.nanoTime(), text)));
		}

		long first(long after, Predicate<String> wanted) {
			return Waits
				.present("a line about the leader",
						() -> this.lines.stream()
							.filter((line) -> line.time() > after && wanted.test(line.text()))
							.findFirst())
				.time();
		}

		@Override
		public void close() {
			this.child.close();
		}

	}

	private record Line(long time, String text) {
	}

}
