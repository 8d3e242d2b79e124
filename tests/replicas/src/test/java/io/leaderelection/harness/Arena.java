package io.leaderelection.harness;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.NamespaceBuilder;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.api.model.ServiceAccountBuilder;
import io.fabric8.kubernetes.api.model.authentication.TokenRequestBuilder;
import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.fabric8.kubernetes.api.model.coordination.v1.LeaseSpec;
import io.fabric8.kubernetes.api.model.rbac.RoleBindingBuilder;
import io.fabric8.kubernetes.api.model.rbac.RoleBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;

/**
 * One election on the shared API server: a namespace, an account whose Role is scoped to
 * the one Lease by name, and the processes that compete.
 */
public final class Arena implements AutoCloseable {

	public static final String LEASE = "sample-app";

	/** 6s / 4s / 1s, to keep the suite short. */
	public static final String[] QUICK = { "--leader-election.lease-duration=6", "--leader-election.renew-deadline=4",
			"--leader-election.retry-period=1" };

	public static final Duration QUICK_LEASE = Duration.ofSeconds(6);

	public final ApiServer server = ApiServer.shared();

	public final KubernetesClient admin = this.server.admin();

	public final Ledger ledger = new Ledger();

	public final ShardLedger shards = new ShardLedger();

	private final Path directory = Project.newDirectory("arena");

	public final String namespace = this.directory.getFileName().toString();

	private final List<Replica> replicas = new CopyOnWriteArrayList<>();

	public Arena() {
		create(new NamespaceBuilder().withMetadata(named(this.namespace)).build());
		create(new ServiceAccountBuilder().withMetadata(named("app")).build());
		create(new RoleBuilder().withMetadata(named("lease"))
			.addNewRule()
			.withApiGroups("coordination.k8s.io")
			.withResources("leases")
			.withResourceNames(LEASE)
			.withVerbs("get", "list", "watch", "create", "update")
			.endRule()
			.build());
		bind("lease");
		issueToken(null);
		Waits.run(() -> Files.write(this.directory.resolve("ca.crt"), this.server.certificateAuthority()));
	}

	public static ObjectMeta named(String name) {
		return new ObjectMetaBuilder().withName(name).build();
	}

	public <T extends HasMetadata> T create(T object) {
		return this.admin.resource(object).inNamespace(this.namespace).create();
	}

	public void bind(String role) {
		create(new RoleBindingBuilder().withMetadata(named(role))
			.withNewRoleRef("rbac.authorization.k8s.io", "Role", role)
			.addNewSubject("", "ServiceAccount", "app", this.namespace)
			.build());
	}

	public void unbind(String role) {
		this.admin.rbac().roleBindings().inNamespace(this.namespace).withName(role).delete();
	}

	public void allow(String group, String resource, String... verbs) {
		create(new RoleBuilder().withMetadata(named(resource))
			.addNewRule()
			.withApiGroups(group)
			.withResources(resource)
			.withVerbs(verbs)
			.endRule()
			.build());
		bind(resource);
	}

	/**
	 * Other electors create by a POST, which no Role can scope by name, and some patch.
	 */
	public void allowOtherElectors() {
		allow("coordination.k8s.io", "leases", "create", "patch");
	}

	/** Adds just the rights that shards are documented to need, as the Role "shards". */
	public void allowShards() {
		create(new RoleBuilder().withMetadata(named("shards"))
			.addNewRule()
			.withApiGroups("coordination.k8s.io")
			.withResources("leases")
			.withVerbs("list", "watch")
			.endRule()
			.addNewRule()
			.withApiGroups("coordination.k8s.io")
			.withResources("leases")
			.withResourceNames(IntStream.range(0, 100).mapToObj((seat) -> LEASE + "-member-" + seat).toList())
			.addToResourceNames(LEASE + "-shards")
			.withVerbs("get", "create", "update")
			.endRule()
			.build());
		bind("shards");
	}

	/**
	 * Replaces the token in the replicas' file with one that dies with the given Secret.
	 */
	public String issueToken(String boundToSecret) {
		TokenRequestBuilder request = new TokenRequestBuilder().withNewSpec().withExpirationSeconds(86_400L).endSpec();
		if (boundToSecret != null) {
			create(new SecretBuilder().withMetadata(named(boundToSecret)).build());
			request.editSpec().withNewBoundObjectRef("v1", "Secret", boundToSecret, null).endSpec();
		}
		String token = this.admin.serviceAccounts()
			.inNamespace(this.namespace)
			.withName("app")
			.tokenRequest(request.build())
			.getStatus()
			.getToken();
		Waits.run(() -> Files.move(Files.writeString(this.directory.resolve("next"), token),
				this.directory.resolve("token"), StandardCopyOption.ATOMIC_MOVE));
		return token;
	}

	public Resource<Lease> lease() {
		return this.admin.leases().inNamespace(this.namespace).withName(LEASE);
	}

	public void patchLease(String json) {
		lease().patch(PatchContext.of(PatchType.JSON_MERGE), json);
	}

	public String holder() {
		return Optional.ofNullable(lease().get()).map(Lease::getSpec).map(LeaseSpec::getHolderIdentity).orElse("");
	}

	public void awaitRenewals(int count) {
		Set<Object> seen = new HashSet<>();
		Waits.await(count + " renewals")
			.until(() -> seen.add(lease().require().getSpec().getRenewTime()) && seen.size() > count);
	}

	/**
	 * Starts replicas of the sample at the quick timings, and waits until each has a
	 * role.
	 */
	public List<Replica> startSample(int count, String... arguments) {
		return startAll(count, Application.sample().with(QUICK).with(arguments));
	}

	public List<Replica> startAll(int count, Application application) {
		List<Replica> started = Stream.generate(() -> start(application)).limit(count).toList();
		started.forEach(Replica::awaitRole);
		return started;
	}

	/** Starts a process behind a proxy of its own. */
	public Replica start(Application application) {
		return start(nextName(), application, new FaultProxy(this.server.port()));
	}

	/**
	 * Starts a process with the credentials of a pod, directly on the server if there is
	 * no proxy.
	 */
	public Replica start(String name, Application application, FaultProxy proxy) {
		return start(name, application.process(environment(name, proxy)), proxy);
	}

	public Map<String, String> environment(String name, FaultProxy proxy) {
		return Map.of("HOSTNAME", name, "KUBERNETES_MASTER", url(proxy), "KUBERNETES_NAMESPACE", this.namespace,
				"KUBERNETES_AUTH_TRYKUBECONFIG", "false", "KUBERNETES_CERTS_CA_FILE",
				this.directory.resolve("ca.crt").toString(), "KUBERNETES_AUTH_SERVICEACCOUNT_TOKEN",
				this.directory.resolve("token").toString(), "LEADERELECTION_ENABLED", "true", "SPRING_APPLICATION_NAME",
				"Sample App");
	}

	public Replica start(String name, ProcessBuilder process, FaultProxy proxy) {
		return start(name, process, proxy, (line) -> {
			this.ledger.accept(line);
			this.shards.accept(line);
		});
	}

	public Replica start(String name, ProcessBuilder process, FaultProxy proxy, Consumer<String> listener) {
		Replica replica = new Replica(name, process, proxy, listener);
		this.replicas.add(replica);
		return replica;
	}

	public String nextName() {
		return "replica-" + (this.replicas.size() + 1);
	}

	private String url(FaultProxy proxy) {
		return (proxy != null) ? "https://127.0.0.1:" + proxy.port()
				: "https://" + this.admin.getMasterUrl().getAuthority();
	}

	/** A kubeconfig for the account, for programs that read nothing else. */
	public Path kubeconfig(FaultProxy proxy) {
		return Waits.get(() -> Files.writeString(Files.createTempFile(this.directory, "kubeconfig", ""), """
				apiVersion: v1
				kind: Config
				current-context: c
				contexts: [{name: c, context: {cluster: c, user: u, namespace: %s}}]
				clusters: [{name: c, cluster: {server: "%s", certificate-authority: "%s"}}]
				users: [{name: u, user: {token: "%s"}}]
				""".formatted(this.namespace, url(proxy), this.directory.resolve("ca.crt"),
				Files.readString(this.directory.resolve("token")))));
	}

	/** Whoever is at work now. */
	public Replica leader() {
		return replica(this.ledger.awaitWork().name());
	}

	public Replica replica(String name) {
		return running().stream().filter((replica) -> replica.name().equals(name)).findFirst().orElseThrow();
	}

	public List<Replica> running() {
		return this.replicas.stream().filter(Replica::isAlive).toList();
	}

	/** Waits until the running replicas lead all shards, evenly. */
	public ShardLedger.Spread awaitEven(int count) {
		return this.shards.awaitEven(count, running().stream().map(Replica::name).toList());
	}

	public List<Replica> others(Replica than) {
		return running().stream().filter((replica) -> replica != than).toList();
	}

	/** Ends the processes, keeps their logs, and checks that no two ever led at once. */
	@Override
	public void close() {
		stop();
		this.ledger.assertNoOverlap();
		this.shards.assertNoOverlap();
	}

	public void stop() {
		for (Replica replica : this.replicas) {
			replica.close();
			Waits.run(() -> Files.writeString(this.directory.resolve(replica.name() + "-" + replica.pid() + ".log"),
					replica.output()));
		}
	}

}
