package io.leaderelection.benchmark;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

import io.leaderelection.harness.ApiServer;
import io.leaderelection.harness.Node;
import io.leaderelection.harness.Project;
import io.leaderelection.harness.Waits;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Runs the named parts, or all, then prints the tables and draws the plot of what they
 * measured.
 */
public final class Benchmark {

	/** They leave processes idling and finish {@link Later}, so they go together. */
	private static final Set<String> WAITING = Set.of("cost", "idle", "requests");

	private Benchmark() {
	}

	private static Map<String, Runnable> parts() {
		Map<String, Runnable> parts = new LinkedHashMap<>();
		parts.put("handover", Failovers::handover);
		parts.put("is-leader", () -> Jmh.measure(IsLeaderBenchmark.class));
		parts.put("cost", Cost::measure);
		parts.put("idle", Failovers::handoverAfterIdling);
		parts.put("requests", Failovers::requests);
		parts.put("shard-is-leader", () -> Jmh.measure(KeyLeaderBenchmark.class));
		parts.put("shard-moves", ShardMoves::joinAndLeave);
		parts.put("shard-expiry", ShardMoves::expiry);
		parts.put("shard-load", ShardLoad::measure);
		parts.put("shard-camel", CamelShards::measure);
		parts.put("forwarding", Forwarding::measure);
		parts.put("forwarding-hop", ForwardingHop::measure);
		parts.put("graceful-move", GracefulMoves::measure);
		parts.put("keyed-jobs", KeyedJobs::measure);
		parts.put("controller", Controllers::measure);
		parts.put("keyed-billing", KeyedBilling::measure);
		parts.put("keyed-renewals", KeyedBilling::renewals);
		parts.put("crons", CronLoading::measure);
		// From here on, the cluster runs too.
		parts.put("shard-crash", ShardMoves::crash);
		parts.put("crash", Failovers::crash);
		parts.put("routing", Routing::measure);
		parts.put("rollout", Rollouts::measure);
		parts.put("outage", Outage::measure);
		parts.put("expiry", isInsideTheNode() ? Failovers::expiry : Benchmark::expiryInsideTheNode);
		return parts;
	}

	public static void main(String[] args) throws IOException {
		((ch.qos.logback.classic.Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME))
			.setLevel(ch.qos.logback.classic.Level.ERROR);
		List<String> names = new ArrayList<>(List.of(args));
		if (names.remove("--smallest")) {
			System.setProperty(Size.SMALLEST, "true");
		}
		Samples.begin(names.contains("report"));
		Map<String, Runnable> parts = parts();
		if (!names.stream().allMatch((name) -> parts.containsKey(name) || name.matches("shards|report"))) {
			System.err.println("The parts are " + parts.keySet() + ", shards and report");
			System.exit(2);
		}
		if (!names.isEmpty()) {
			parts.keySet()
				.removeIf((part) -> !names.contains(part) && !(names.contains("shards") && part.startsWith("shard-")));
		}
		boolean complete = run(parts);
		if (!isInsideTheNode()) {
			System.out.print(Report.markdown() + ShardReport.markdown() + Rollouts.markdown() + Forwarding.markdown()
					+ ForwardingHop.markdown() + KeyedJobs.markdown() + KeyedBilling.markdown() + Controllers.markdown()
					+ CronLoading.markdown() + GracefulMoves.markdown() + Outage.markdown());
			if (Plot.hasRows()) {
				System.out.println("\nThe plot is "
						+ Files.writeString(Project.TARGET.resolve("benchmark/failover.svg"), Plot.svg()));
			}
		}
		System.exit(complete ? 0 : 1);
	}

	/** Stops at a failure, since its processes would disturb the next part. */
	private static boolean run(Map<String, Runnable> parts) {
		try {
			parts.forEach((name, part) -> {
				if (!WAITING.contains(name)) {
					Later.finish();
				}
				System.out.printf("%tT %s%n", System.currentTimeMillis(), name);
				part.run();
			});
			Later.finish();
			return true;
		}
		catch (Throwable ex) {
			ex.printStackTrace();
			return false;
		}
	}

	private static boolean isInsideTheNode() {
		return System.getProperty(ApiServer.NODE_KUBECONFIG) != null;
	}

	// So that every crash figure comes from the same API server.
	private static void expiryInsideTheNode() {
		Node node = Node.shared();
		String[] command = node.inside(Project.java("java"), "-cp", System.getProperty("java.class.path"),
				"-Dproject.root=" + Project.ROOT, "-D" + ApiServer.NODE_KUBECONFIG + "=" + node.kubeconfig(),
				"-D" + Size.RUNS + "=" + Failovers.RUNS, Benchmark.class.getName(), "expiry");
		assertThat(Waits.get(() -> new ProcessBuilder(command).inheritIO().start().waitFor())).isZero();
	}

}
