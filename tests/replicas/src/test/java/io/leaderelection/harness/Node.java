package io.leaderelection.harness;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

import org.springframework.util.FileSystemUtils;

/**
 * The real cluster of {@code cluster/node}, with the sample's image as versions 1 and 2.
 * One serves a whole JVM and ends with it. Pods run on the first node, unless a test asks
 * for the second.
 */
public final class Node {

	public static final String FIRST = "node";

	public static final String SECOND = "second";

	private static Node shared;

	// Short, because the kubelet puts sockets there.
	private final Path directory = Waits.get(() -> Files.createTempDirectory("node")).resolve("c");

	private boolean hasSecond;

	private boolean usesSecond;

	private Node() {
		Runtime.getRuntime().addShutdownHook(new Thread(() -> Waits.run(() -> {
			new ProcessBuilder(script("node"), "down", this.directory.toString()).start().waitFor();
			Files.delete(this.directory.getParent());
		})));
		Child.run(script("node"), "up", this.directory.toString());
		Path image = SampleImage.build(this, "localhost/sample-app:1");
		Child.run(script("node"), "load", this.directory.toString(), image.toString());
		Waits.run(() -> Files.delete(image));
		run("ctr", "-n", "k8s.io", "images", "tag", "localhost/sample-app:1", "localhost/sample-app:2");
	}

	public static synchronized Node shared() {
		Project.require(
				Project.isOnPath("kubelet", "containerd", "helm") && System.getProperty("user.name").equals("root"),
				"This needs a kubelet and root. Run cluster/install and add .tools/bin to PATH.");
		if (shared == null) {
			shared = new Node();
		}
		return shared;
	}

	static String script(String name) {
		return Project.ROOT.resolve("cluster").resolve(name).toString();
	}

	/**
	 * Loads the image as users build it, from the installed starter, and gives its tag.
	 */
	public String loadJibImage() {
		Path extra = Project.newDirectory("image");
		Waits.run(() -> FileSystemUtils.copyRecursively(Application.recorderClasses(), extra.resolve("app/classes")));
		Maven.runAlone(
				Stream
					.concat(Stream.of(script("sample-image"), this.directory.toString(), "jib",
							"-Djib.extraDirectories.paths=" + extra), PrivateRepository.mavenOptions().stream())
					.toList());
		return "jib";
	}

	/** Lets pods run on the second node too, until {@link #reset}. */
	public void useSecond() {
		if (!this.hasSecond) {
			Child.run(script("node"), "join", this.directory.toString());
			this.hasSecond = true;
		}
		this.usesSecond = true;
		run("kubectl", "uncordon", SECOND);
		// The scheduler avoids a node for a moment after it has turned Ready.
		Release.await("an untainted node")
			.until(() -> run("kubectl", "get", "nodes", "-o", "jsonpath={..taints}").isBlank());
	}

	/** Undoes what a test has done to the network and the nodes. */
	void reset() {
		reconnect();
		if (this.usesSecond) {
			this.usesSecond = false;
			run("kubectl", "cordon", SECOND);
			run("kubectl", "uncordon", FIRST);
		}
	}

	/** The command line that runs a command inside the cluster's namespaces. */
	public String[] inside(String... command) {
		return Stream.concat(Stream.of(script("node"), "run", this.directory.toString()), Stream.of(command))
			.toArray(String[]::new);
	}

	public String run(String... command) {
		return Child.run(inside(command));
	}

	public Path kubeconfig() {
		return this.directory.resolve("admin.kubeconfig");
	}

	List<Path> podLogs() {
		return homes().map((home) -> home.resolve("fs/var/log/pods")).toList();
	}

	private Stream<Path> homes() {
		return Stream.of(this.directory, this.directory.resolve(SECOND));
	}

	/** The nodes share their process IDs. */
	public String pid(String containerId) {
		String id = containerId.replace("containerd://", "");
		return homes().map((home) -> home.resolve("containerd.sock"))
			.filter(Files::exists)
			.flatMap((socket) -> run("ctr", "-a", socket.toString(), "-n", "k8s.io", "tasks", "ls").lines())
			.filter((line) -> line.startsWith(id))
			.findAny()
			.orElseThrow()
			.split("\\s+")[1];
	}

	/** Sends a signal, and returns the time just before. */
	public long signal(String pid, String signal) {
		return runAndTellStart("kill", "-" + signal, pid);
	}

	/** Runs a command, and returns the time just before. */
	public long runAndTellStart(String... command) {
		// Entering the namespaces takes time, so the clock is read inside them.
		String timed = "t=$EPOCHREALTIME; \"$@\" > /dev/null && date -u -d @$t +%FT%T.%NZ";
		Instant started = Instant
			.parse(run(Stream.concat(Stream.of("bash", "-c", timed, "bash"), Stream.of(command)).toArray(String[]::new))
				.strip());
		return System.nanoTime() - Duration.between(started, Instant.now()).toNanos();
	}

	public void cutOff(Collection<String> podAddresses) {
		run("nft",
				"add table ip faults; add chain ip faults input { type filter hook input priority 0; }; add rule ip faults input ip saddr { "
						+ String.join(", ", podAddresses) + " } tcp dport 6443 drop");
	}

	/** Drops every packet between the second node, with its pods, and the rest. */
	public void cutOffSecond() {
		run("nft", """
				add table ip faults
				add chain ip faults from_second { type filter hook prerouting priority -300; }
				add rule ip faults from_second iifname node0 drop
				add chain ip faults to_second { type filter hook postrouting priority 0; }
				add rule ip faults to_second oifname node0 drop
				""");
	}

	public void reconnect() {
		run("nft", "add table ip faults; delete table ip faults");
	}

}
