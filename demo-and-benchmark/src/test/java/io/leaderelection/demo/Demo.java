package io.leaderelection.demo;

import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;

import io.fabric8.kubernetes.client.server.mock.KubernetesCrudDispatcher;
import io.fabric8.kubernetes.client.server.mock.KubernetesMockServer;
import io.fabric8.mockwebserver.Context;
import io.fabric8.mockwebserver.MockWebServer;
import io.leaderelection.harness.Project;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Chooses a demo and its API server.
 */
public final class Demo {

	private Demo() {
	}

	public static void main(String[] args) throws IOException {
		List<String> options = new ArrayList<>(List.of(args));
		boolean shards = options.remove("--shards");
		boolean controller = !shards && options.remove("--controller");
		boolean real = options.size() == 2 && options.get(0).equals("--kubeconfig")
				&& Files.isRegularFile(Path.of(options.get(1)));
		if (!options.isEmpty() && !real) {
			System.err.println("Usage: ./demo [--shards | --controller] [--kubeconfig FILE], where FILE exists");
			System.exit(2);
		}
		((ch.qos.logback.classic.Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME))
			.setLevel(ch.qos.logback.classic.Level.ERROR);
		java.util.logging.LogManager.getLogManager().reset();
		try {
			Stage stage = real ? new Stage(Path.of(options.get(1)).toAbsolutePath(), "a real one")
					: new Stage(startMock(), "fabric8's CRUD mock, embedded");
			if (shards) {
				new ShardDemo(stage).run();
			}
			else if (controller) {
				new ControllerDemo(stage).run();
			}
			else {
				new ElectionDemo(stage).run();
			}
			System.exit(0);
		}
		catch (RuntimeException | AssertionError ex) {
			System.err.println("The demo stopped: " + ex.getMessage());
			System.exit(1);
		}
	}

	private static Path startMock() throws IOException {
		KubernetesMockServer mock = new KubernetesMockServer(new Context(), new MockWebServer(), new HashMap<>(),
				new KubernetesCrudDispatcher(), false);
		mock.init(InetAddress.getLoopbackAddress(), 0);
		return Files.writeString(Project.newDirectory("demo").resolve("kubeconfig"), """
				current-context: mock
				contexts: [{name: mock, context: {cluster: mock, namespace: demo}}]
				clusters: [{name: mock, cluster: {server: "http://127.0.0.1:%d"}}]
				""".formatted(MockFront.start(mock.getPort())));
	}

}
