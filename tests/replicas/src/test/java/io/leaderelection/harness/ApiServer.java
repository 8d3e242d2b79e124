package io.leaderelection.harness;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.k3s.K3sContainer;
import org.testcontainers.utility.DockerImageName;

/**
 * A real kube-apiserver: local programs if they are on PATH, else k3s in Docker. One
 * serves a whole JVM and ends with it.
 */
public final class ApiServer {

	/** Set in a JVM that runs inside {@link Node}, to use its API server. */
	public static final String NODE_KUBECONFIG = "node.kubeconfig";

	private static ApiServer shared;

	private final Path kubeconfig;

	private final Child local;

	private final KubernetesClient admin;

	ApiServer(Path kubeconfig, Child local) {
		this.kubeconfig = kubeconfig;
		this.local = local;
		this.admin = new KubernetesClientBuilder().withConfig(Config.fromKubeconfig(kubeconfig.toFile())).build();
	}

	public static synchronized ApiServer shared() {
		if (shared == null && System.getProperty(NODE_KUBECONFIG) != null) {
			shared = new ApiServer(Path.of(System.getProperty(NODE_KUBECONFIG)), null);
		}
		if (shared == null) {
			shared = Project.isOnPath("etcd", "kube-apiserver") ? startLocal() : startK3s();
		}
		return shared;
	}

	private static ApiServer startLocal() {
		Path directory = Project.newDirectory("control-plane");
		// Below the ephemeral range, where the three consecutive ports are likely free.
		int port = ThreadLocalRandom.current().nextInt(20_000, 30_000);
		Child local = new Child(Project.ROOT.resolve("cluster/control-plane").toString(), directory.toString(),
				Integer.toString(port));
		local.awaitOutput("ready");
		return new ApiServer(directory.resolve("admin.kubeconfig"), local);
	}

	private static ApiServer startK3s() {
		// Only a local socket is tried, so that no test reaches a remote engine.
		boolean docker = System.getenv().getOrDefault("DOCKER_HOST", "unix:").startsWith("unix:")
				&& DockerClientFactory.instance().isDockerAvailable();
		Project.require(docker,
				"This needs an API server. Start Docker, or run cluster/install and add .tools/bin to PATH.");
		K3sContainer k3s = new K3sContainer(DockerImageName.parse("rancher/k3s:v1.34.3-k3s1"));
		k3s.start();
		return new ApiServer(Waits.get(() -> Files.writeString(Project.newDirectory("k3s").resolve("admin.kubeconfig"),
				k3s.getKubeConfigYaml())), null);
	}

	public KubernetesClient admin() {
		return this.admin;
	}

	public Path kubeconfig() {
		return this.kubeconfig;
	}

	public int port() {
		return this.admin.getMasterUrl().getPort();
	}

	public byte[] certificateAuthority() {
		Config config = this.admin.getConfiguration();
		return (config.getCaCertData() != null) ? Base64.getDecoder().decode(config.getCaCertData())
				: Waits.get(() -> Files.readAllBytes(Path.of(config.getCaCertFile())));
	}

	/** Kills the API server, and returns when its successor is ready. */
	public void restart() {
		Project.require(this.local != null,
				"Only the local API server can be restarted. Run cluster/install and add .tools/bin to PATH.");
		ProcessHandle server = this.local.descendants()
			.filter((process) -> process.info().command().orElse("").endsWith("kube-apiserver"))
			.findAny()
			.orElseThrow();
		server.destroyForcibly();
		server.onExit().join();
		Waits.await("the API server").ignoreExceptions().until(() -> "ok".equals(this.admin.raw("/readyz")));
	}

	/**
	 * The requests that an account made in a period, each watch once, from the audit log.
	 */
	public List<JsonNode> requests(String namespace, Instant from, Instant to) {
		Path log = this.kubeconfig.resolveSibling("audit.log");
		Project.require(Files.exists(log),
				"Only the local API server has an audit log. Run cluster/install and add .tools/bin to PATH.");
		ObjectMapper json = new ObjectMapper();
		Map<String, JsonNode> requests = new LinkedHashMap<>();
		// The server starts a new file every 100 MB.
		File[] files = log.toFile().getParentFile().listFiles((folder, name) -> name.matches("audit.*\\.log"));
		try (Stream<String> lines = Stream.of(files)
			.sorted()
			.flatMap((file) -> Waits.get(() -> Files.lines(file.toPath())))) {
			lines.filter((line) -> line.contains("system:serviceaccount:" + namespace + ":") && line.endsWith("}"))
				.map((line) -> Waits.get(() -> json.readTree(line)))
				.forEach((event) -> {
					Instant received = Instant.parse(event.path("requestReceivedTimestamp").asText());
					if (!received.isBefore(from) && received.isBefore(to)) {
						requests.put(event.path("auditID").asText(), event);
					}
				});
		}
		return List.copyOf(requests.values());
	}

}
