package io.leaderelection.harness;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.stream.Stream;

import org.springframework.util.FileSystemUtils;

/**
 * The real one-node cluster of {@code cluster/node}, with the sample's image as versions
 * 1 and 2. One serves a whole JVM and ends with it.
 */
public final class Node {

	private static Node shared;

	// Short, because the kubelet puts sockets there.
	private final Path directory = Waits.get(() -> Files.createTempDirectory("node")).resolve("c");

	private Node() {
		Runtime.getRuntime().addShutdownHook(new Thread(() -> Waits.run(() -> {
			new ProcessBuilder(script("node"), "down", this.directory.toString()).start().waitFor();
			Files.delete(this.directory.getParent());
		})));
		Child.run(script("node"), "up", this.directory.toString());
		Path extra = Project.newDirectory("image");
		Waits.run(() -> FileSystemUtils.copyRecursively(Application.recorderClasses(), extra.resolve("app/classes")));
		Child.run(script("sample-image"), this.directory.toString(), "1", "-Djib.extraDirectories.paths=" + extra);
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

	private static String script(String name) {
		return Project.ROOT.resolve("cluster").resolve(name).toString();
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

	Path podLogs() {
		return this.directory.resolve("fs/var/log/pods");
	}

	public String pid(String containerId) {
		String id = containerId.replace("containerd://", "");
		return run("ctr", "-n", "k8s.io", "tasks", "ls").lines()
			.filter((line) -> line.startsWith(id))
			.findAny()
			.orElseThrow()
			.split("\\s+")[1];
	}

	/** Sends a signal, and returns the time just before. */
	public long signal(String pid, String signal) {
		// Entering the namespaces takes time, so the clock is read inside them.
		Instant sent = Instant
			.parse(run("bash", "-c", "t=$EPOCHREALTIME; kill -" + signal + " " + pid + "; date -u -d @$t +%FT%T.%NZ")
				.strip());
		return System.nanoTime() - Duration.between(sent, Instant.now()).toNanos();
	}

	public void cutOff(Collection<String> podAddresses) {
		run("nft",
				"add table ip faults; add chain ip faults input { type filter hook input priority 0; }; add rule ip faults input ip saddr { "
						+ String.join(", ", podAddresses) + " } tcp dport 6443 drop");
	}

	public void reconnect() {
		run("nft", "add table ip faults; delete table ip faults");
	}

}
