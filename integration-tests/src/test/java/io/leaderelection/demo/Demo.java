package io.leaderelection.demo;

import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

import io.fabric8.kubernetes.api.model.coordination.v1.LeaseBuilder;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.server.mock.KubernetesCrudDispatcher;
import io.fabric8.kubernetes.client.server.mock.KubernetesMockServer;
import io.fabric8.mockwebserver.Context;
import io.fabric8.mockwebserver.MockWebServer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import io.leaderelection.harness.Application;
import io.leaderelection.harness.Arena;
import io.leaderelection.harness.Ledger;
import io.leaderelection.harness.Project;
import io.leaderelection.harness.Replica;

/**
 * Three replicas of the sample, a graceful stop, and a crash whose missed run is made up.
 */
public final class Demo {

	private final String name = "leader-election-demo-" + UUID.randomUUID().toString().substring(0, 8);

	private final List<Replica> replicas = new ArrayList<>();

	private final Ledger ledger = new Ledger();

	private Demo() {
	}

	public static void main(String[] args) throws IOException {
		boolean real = args.length == 2 && args[0].equals("--kubeconfig") && Files.isRegularFile(Path.of(args[1]));
		if (args.length > 0 && !real) {
			System.err.println("Usage: ./demo [--kubeconfig FILE], where FILE exists");
			System.exit(2);
		}
		((ch.qos.logback.classic.Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME))
			.setLevel(ch.qos.logback.classic.Level.ERROR);
		java.util.logging.LogManager.getLogManager().reset();
		try {
			new Demo().run(real ? Path.of(args[1]).toAbsolutePath() : startMock(), real);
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

	private void run(Path kubeconfig, boolean real) {
		KubernetesClient client = new KubernetesClientBuilder()
			.withConfig(new ConfigBuilder(Config.fromKubeconfig(kubeconfig.toFile())).withRequestRetryBackoffLimit(0)
				.build())
			.build();
		String namespace = Objects.requireNonNullElse(client.getNamespace(), "default");
		System.out.println("API server: " + (real ? "a real one" : "fabric8's CRUD mock, embedded") + " at "
				+ client.getMasterUrl());
		// The mock, unlike a real server, does not create on a PUT.
		client.leases()
			.inNamespace(namespace)
			.resource(new LeaseBuilder().withMetadata(Arena.named(this.name)).withNewSpec().endSpec().build())
			.create();
		Runtime.getRuntime().addShutdownHook(new Thread(() -> cleanUp(client, namespace)));

		System.out.println("Starting three replicas on the Lease " + namespace + "/" + this.name + " (15s / 10s / 2s)");
		Application sample = Application.sample()
			.with("--leader-election.enabled=true", "--leader-election.lease-name=" + this.name,
					"--sample.secret-name=" + this.name);
		for (String replica : List.of("alpha", "bravo", "charlie")) {
			this.replicas.add(new Replica(replica, sample.process(Map.of("HOSTNAME", replica, "KUBECONFIG",
					kubeconfig.toString(), "KUBERNETES_NAMESPACE", namespace)), null, this.ledger::accept));
		}
		this.replicas.forEach(Replica::awaitRole);
		show();
		failOver(1, "Stopping %s gracefully (SIGTERM)", Replica::terminate);
		failOver(2, "Killing %s (SIGKILL); with no kubelet to confirm it, the Lease must expire", Replica::kill);
		showCatchUp(replica(this.ledger.awaitReign(3).name()));
		this.ledger.assertNoOverlap();
		System.out.println("\nNo two replicas worked at once.");
	}

	private void failOver(int term, String announcement, Consumer<Replica> stop) {
		String leaderName = this.ledger.awaitReign(term).name();
		Replica leader = replica(leaderName);
		System.out.println("\n" + announcement.formatted(leaderName));
		long signalled = System.nanoTime();
		stop.accept(leader);
		Ledger.Reign next = this.ledger.awaitReign(term + 1);
		System.out.printf("%s leads %d ms after the signal%n", next.name(),
				TimeUnit.NANOSECONDS.toMillis(next.start() - signalled));
		leader.awaitExit();
		show();
	}

	private Replica replica(String name) {
		return this.replicas.stream().filter((replica) -> replica.name().equals(name)).findAny().orElseThrow();
	}

	private void showCatchUp(Replica successor) {
		successor.awaitOutput("Rotated the credential");
		System.out.println("\nThe credential is rotated every 10 s, so a run fell due while nobody led. "
				+ successor.name() + " logs:");
		successor.output()
			.lines()
			.filter((line) -> line.contains("Job rotation") || line.contains("Rotated"))
			.limit(2)
			.forEach((line) -> System.out.println("  " + line.substring(line.indexOf(" : ") + 3)));
	}

	private void show() {
		long token = this.ledger.awaitWork().token();
		for (Replica replica : this.replicas.stream().filter(Replica::isAlive).toList()) {
			String[] probes = replica.probes().split(" ");
			System.out.printf("  %-8s liveness %s  readiness %s  %s%n", replica.name(), probes[0], probes[1],
					replica.get("/leader").path("leading").asBoolean() ? "LEADER, fencing token " + token : "follower");
		}
	}

	private void cleanUp(KubernetesClient client, String namespace) {
		// A leader that is still alive would recreate the Lease.
		List.copyOf(this.replicas).forEach((replica) -> {
			replica.kill();
			replica.awaitExit();
		});
		client.leases().inNamespace(namespace).withName(this.name).delete();
		client.secrets().inNamespace(namespace).withName(this.name).delete();
		System.out.println("Cleaned up.");
	}

}
