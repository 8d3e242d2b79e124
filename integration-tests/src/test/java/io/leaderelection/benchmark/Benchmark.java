package io.leaderelection.benchmark;

import java.nio.file.Files;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import io.leaderelection.harness.ApiServer;
import io.leaderelection.harness.Node;
import io.leaderelection.harness.Project;
import io.leaderelection.harness.Waits;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Runs the named parts, or all, then prints the tables and draws the plot.
 */
public final class Benchmark {

	private Benchmark() {
	}

	public static void main(String[] args) {
		((ch.qos.logback.classic.Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME))
			.setLevel(ch.qos.logback.classic.Level.ERROR);
		Map<String, Runnable> parts = new LinkedHashMap<>();
		parts.put("handover", Failovers::handover);
		parts.put("idle", Failovers::handoverAfterIdling);
		parts.put("requests", Failovers::requests);
		parts.put("is-leader", IsLeaderBenchmark::measure);
		parts.put("cost", Cost::measure);
		parts.put("crash", Failovers::crash);
		parts.put("expiry", isInsideTheNode() ? Failovers::expiry : Benchmark::expiryInsideTheNode);
		if (!parts.keySet().containsAll(List.of(args))) {
			System.err.println("The parts are " + parts.keySet());
			System.exit(2);
		}
		try {
			((args.length > 0) ? List.of(args) : parts.keySet()).forEach((part) -> parts.get(part).run());
			if (!isInsideTheNode()) {
				System.out.println("\n" + Report.markdown());
				System.out.println("The plot is "
						+ Files.writeString(Project.TARGET.resolve("benchmark/failover.svg"), Plot.svg()));
			}
			System.exit(0);
		}
		catch (Throwable ex) {
			ex.printStackTrace();
			System.exit(1);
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
				"-Dbenchmark.runs=" + Integer.getInteger("benchmark.runs", 15), Benchmark.class.getName(), "expiry");
		assertThat(Waits.get(() -> new ProcessBuilder(command).inheritIO().start().waitFor())).isZero();
	}

}
