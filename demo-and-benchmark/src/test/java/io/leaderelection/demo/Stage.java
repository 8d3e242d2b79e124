package io.leaderelection.demo;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;

import io.fabric8.kubernetes.api.model.coordination.v1.LeaseBuilder;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.leaderelection.harness.Application;
import io.leaderelection.harness.Arena;
import io.leaderelection.harness.Ledger;
import io.leaderelection.harness.Replica;
import io.leaderelection.harness.ShardLedger;

/**
 * A demo's replicas and what they store, all of which is removed when this JVM ends.
 */
final class Stage {

	final Ledger ledger = new Ledger();

	final ShardLedger shards = new ShardLedger();

	final String name = "leader-election-demo-" + UUID.randomUUID().toString().substring(0, 8);

	private final List<Replica> replicas = new CopyOnWriteArrayList<>();

	/** The names of those that a demo or its replicas may have made. */
	final List<String> configMaps = new CopyOnWriteArrayList<>();

	private final Path kubeconfig;

	final KubernetesClient client;

	final String namespace;

	Stage(Path kubeconfig, String server) {
		this.kubeconfig = kubeconfig;
		this.client = new KubernetesClientBuilder()
			.withConfig(new ConfigBuilder(Config.fromKubeconfig(kubeconfig.toFile())).withRequestRetryBackoffLimit(0)
				.build())
			.build();
		this.namespace = Objects.requireNonNullElse(this.client.getNamespace(), "default");
		System.out.println("API server: " + server + " at " + this.client.getMasterUrl());
		// A server that cannot be used shows here, before any replica starts.
		this.client.leases()
			.inNamespace(this.namespace)
			.resource(new LeaseBuilder().withMetadata(Arena.named(this.name)).withNewSpec().endSpec().build())
			.create();
		Runtime.getRuntime().addShutdownHook(new Thread(this::cleanUp));
	}

	String lease() {
		return this.namespace + "/" + this.name;
	}

	Replica start(String replicaName, Application sample) {
		ProcessBuilder process = sample
			.with("--leader-election.enabled=true", "--leader-election.lease-name=" + this.name,
					"--sample.secret-name=" + this.name)
			.process(Map.of("HOSTNAME", replicaName, "KUBECONFIG", this.kubeconfig.toString(), "KUBERNETES_NAMESPACE",
					this.namespace));
		Replica replica = new Replica(replicaName, process, null, (line) -> {
			this.ledger.accept(line);
			this.shards.accept(line);
		});
		this.replicas.add(replica);
		return replica;
	}

	Replica replica(String replicaName) {
		return this.replicas.stream().filter((replica) -> replica.name().equals(replicaName)).findAny().orElseThrow();
	}

	List<Replica> running() {
		return this.replicas.stream().filter(Replica::isAlive).toList();
	}

	private void cleanUp() {
		// A replica that is still alive would recreate its Leases.
		this.replicas.forEach((replica) -> {
			replica.kill();
			replica.awaitExit();
		});
		this.client.leases().inNamespace(this.namespace).withName(this.name).delete();
		this.client.leases()
			.inNamespace(this.namespace)
			.withLabel("leaderelection.io/shards-of", this.name)
			.list()
			.getItems()
			.forEach((lease) -> this.client.resource(lease).delete());
		List.of(this.name, this.name + "-tls")
			.forEach((each) -> this.client.secrets().inNamespace(this.namespace).withName(each).delete());
		this.configMaps.forEach((each) -> this.client.configMaps().inNamespace(this.namespace).withName(each).delete());
		System.out.println("Cleaned up.");
	}

}
