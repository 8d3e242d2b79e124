package io.leaderelection.harness;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.leaderelection.recorder.RecordedWrites;
import org.awaitility.core.ConditionFactory;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * The sample, installed by the chart in a namespace of its own that enforces the
 * restricted Pod Security level.
 */
public final class Release implements AutoCloseable {

	public static final String NAME = "app";

	public final Node node = Node.shared();

	public final Ledger ledger = new Ledger();

	private final Path directory = Project.newDirectory("release");

	public final String namespace = this.directory.getFileName().toString();

	private final PodLogs logs = new PodLogs(this.node.podLogs(), this.namespace, this.ledger);

	public Release() {
		kubectl("create", "namespace", this.namespace);
		kubectl("label", "namespace", this.namespace, "pod-security.kubernetes.io/enforce=restricted");
	}

	/** Installs or upgrades. Each argument is a flag of Helm's or a value to set. */
	public String helm(String... arguments) {
		Path values = write(
				"""
						image: {tag: "1", pullPolicy: Never}
						preStopSeconds: 3
						probes: {startup: {periodSeconds: 1}}
						env:
						  - {name: SAMPLE_SECRETNAME, value: sample-credential}
						  - {name: SPRING_MAIN_SOURCES, value: "%s,%s"}
						  - {name: MANAGEMENT_ENDPOINT_LEADERELECTION_ACCESS, value: unrestricted}
						  - {name: JAVA_TOOL_OPTIONS, value: -Xmx256m -XX:+ExitOnOutOfMemoryError -Drecorder.period=25000000 -Drecorder.may-crash=true}
						"""
					.formatted(Application.RECORDERS.split("=")[1], RecordedWrites.class.getName()));
		return this.node.run(Stream
			.concat(Stream.of("helm", "upgrade", "--install", "--reuse-values", NAME,
					Project.ROOT.resolve("charts/leader-elected-app").toString(), "--namespace", this.namespace, "-f",
					Project.ROOT.resolve("sample-app/values.yaml").toString(), "-f", values.toString()),
					Stream.of(arguments).map((argument) -> argument.startsWith("--") ? argument : "--set=" + argument))
			.toArray(String[]::new));
	}

	public Path write(String content) {
		return Waits.get(() -> Files.writeString(Files.createTempFile(this.directory, "", ".yaml"), content));
	}

	public String kubectl(String... arguments) {
		return this.node.run(kubectlCommand(arguments));
	}

	public String[] kubectlCommand(String... arguments) {
		return Stream.concat(Stream.of("kubectl", "--namespace", this.namespace), Stream.of(arguments))
			.toArray(String[]::new);
	}

	public JsonNode get(String what) {
		return Waits.get(() -> new ObjectMapper().readTree(kubectl("get", what, "-o", "json")));
	}

	public List<PodView> pods() {
		return get("pods").path("items").valueStream().map(PodView::new).toList();
	}

	public PodView pod(String name) {
		return new PodView(get("pod/" + name));
	}

	/** Each look starts a kubectl, so these waits poll gently. */
	public static ConditionFactory await(String what) {
		return Waits.await(what).pollInterval(Duration.ofMillis(700));
	}

	/** Waits until there are just this many pods, and all meet the condition. */
	public List<PodView> awaitPods(int count, Predicate<PodView> condition) {
		return await(count + " pods").until(this::pods,
				(pods) -> pods.size() == count && pods.stream().allMatch(condition));
	}

	/** The same for the pods whose deletion has not begun. */
	public List<PodView> awaitLivePods(int count, Predicate<PodView> condition) {
		return await(count + " live pods").until(() -> pods().stream().filter((pod) -> !pod.isTerminating()).toList(),
				(pods) -> pods.size() == count && pods.stream().allMatch(condition));
	}

	public PodView leader() {
		return pod(this.ledger.awaitWork().name());
	}

	/**
	 * Waits until the Lease names the leader's running container, and returns its pod.
	 */
	public PodView watchedLeader() {
		PodView leader = leader();
		await("the leader's container in the Lease")
			.until(() -> leaseSignature().contains(pod(leader.name()).containerId("app")));
		// Exits are dated in whole seconds, so one in its first second would prove
		// nothing.
		this.ledger.awaitWorkAfter(Duration.ofSeconds(1));
		return pod(leader.name());
	}

	public String leaseSignature() {
		return get("lease/" + NAME).at("/metadata/annotations").path("leaderelection.io/holder").asText();
	}

	public long signal(PodView pod, String container, String signal) {
		return this.node.signal(this.node.pid(pod.containerId(container)), signal);
	}

	public String curl(String... arguments) {
		return this.node.run(Stream
			.concat(Stream.of("curl", "--silent", "--fail", "--noproxy", "*", "--max-time", "10"), Stream.of(arguments))
			.toArray(String[]::new));
	}

	public String serviceUrl(String service) {
		return "http://" + get("service/" + service).at("/spec/clusterIP").asText();
	}

	/** The names of a Service's ready pods, parted by spaces. */
	public String readyPods(String service) {
		return kubectl("get", "endpointslices", "-l", "kubernetes.io/service-name=" + service, "-o",
				"jsonpath={.items[*].endpoints[?(@.conditions.ready==true)].targetRef.name}");
	}

	public String logs() {
		return this.logs.text();
	}

	/** Removes the pods, keeps their logs, and checks that no two ever led at once. */
	@Override
	public void close() {
		this.node.reset();
		kubectl("delete", "deployments", "--all");
		kubectl("delete", "pods", "--all", "--force", "--grace-period=0", "--ignore-not-found");
		this.logs.close();
		Waits.run(() -> Files.writeString(this.directory.resolve("pods.log"), logs()));
		assertThat(this.logs.unreadable()).as("lines that the ledger could not read").isEmpty();
		this.ledger.assertNoOverlap();
	}

}
