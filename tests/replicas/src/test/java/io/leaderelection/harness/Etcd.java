package io.leaderelection.harness;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * The etcd that {@code cluster/control-plane} runs under the local API server.
 */
public final class Etcd {

	private final ApiServer server;

	private final Path directory;

	private final List<String> arguments;

	private Etcd(ApiServer server) {
		this.server = server;
		this.directory = Waits.get(() -> server.kubeconfig().getParent().toRealPath());
		this.arguments = List.of(process().info().arguments().orElseThrow());
	}

	public static Etcd of(ApiServer server) {
		Project.require(Project.isOnPath("etcd", "etcdctl", "kube-apiserver"),
				"Only the local etcd can be restored. Run cluster/install and add .tools/bin to PATH.");
		return new Etcd(server);
	}

	public Path snapshot() {
		Path file = Project.newDirectory("backup").resolve("snapshot.db");
		Child.run("etcdctl", "--endpoints", option("--listen-client-urls"), "snapshot", "save", file.toString());
		return file;
	}

	/** Returns when a new API server is ready on the restored data. */
	public void restore(Path snapshot) {
		Path restored = snapshot.resolveSibling("restored");
		Child.run("etcdctl", "snapshot", "restore", snapshot.toString(), "--data-dir", restored.toString(),
				"--initial-cluster", option("--initial-cluster"), "--initial-advertise-peer-urls",
				option("--initial-advertise-peer-urls"));
		ProcessHandle running = process();
		running.destroyForcibly();
		Waits.await("the end of etcd").until(() -> !running.isAlive());
		Path data = this.directory.resolve(option("--data-dir"));
		Waits.run(() -> Files.move(data, snapshot.resolveSibling("replaced")));
		Waits.run(() -> Files.move(restored, data));
		// It serves the later tests too, and ends with this JVM.
		new Child(new ProcessBuilder(Stream.concat(Stream.of("etcd"), this.arguments.stream()).toList())
			.directory(this.directory.toFile()), (line) -> {
			});
		this.server.restart();
	}

	private String option(String name) {
		return this.arguments.get(this.arguments.indexOf(name) + 1);
	}

	private ProcessHandle process() {
		return ProcessHandle.current()
			.descendants()
			.filter((process) -> process.info().command().orElse("").endsWith("/etcd"))
			.filter((process) -> this.directory
				.equals(Waits.get(() -> Path.of("/proc", Long.toString(process.pid()), "cwd").toRealPath())))
			.findAny()
			.orElseThrow();
	}

}
