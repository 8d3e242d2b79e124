package io.leaderelection.benchmark;

import java.io.File;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import io.leaderelection.harness.Application;
import io.leaderelection.harness.Child;
import io.leaderelection.harness.Project;
import io.leaderelection.harness.Waits;
import io.leaderelection.keyedrecorder.RunLog;

import org.springframework.util.FileSystemUtils;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Three replicas of db-scheduler, on a PostgreSQL server of their own with its default
 * settings.
 */
final class DbScheduler implements AutoCloseable {

	private static final String NOBODY = "65534";

	private static final boolean ROOT = "root".equals(System.getProperty("user.name"));

	/**
	 * The columns and indexes that db-scheduler asks for, less the one for priorities.
	 */
	private static final String SCHEMA = """
			create table scheduled_tasks (task_name text, task_instance text, primary key (task_name, task_instance),
			  execution_time timestamptz, version bigint default 1, picked boolean default false, picked_by text,
			  last_heartbeat timestamptz, last_success timestamptz, last_failure timestamptz,
			  consecutive_failures int, task_data bytea, priority smallint, state text);
			create index on scheduled_tasks (execution_time);
			create index on scheduled_tasks (last_heartbeat)""";

	final List<Child> replicas = new ArrayList<>();

	private final Application peer = Application.peer("io.leaderelection.peers.dbscheduler.DbSchedulerPeer",
			"db-scheduler-pom.xml", RunLog.class);

	// Not under target, which another user may be unable to reach.
	private final Path home = Waits.get(() -> Files.createTempDirectory("benchmark-postgres"));

	private final Child server;

	private final String url;

	DbScheduler() {
		String password = UUID.randomUUID().toString();
		Waits.run(() -> Files.writeString(this.home.resolve("password"), password));
		if (ROOT) {
			Waits.run(() -> Files.setAttribute(this.home, "unix:uid", Integer.valueOf(NOBODY)));
		}
		succeed(postgres("initdb", "--pgdata=data", "--username=test", "--pwfile=password", "--auth=scram-sha-256",
				"--locale=C"));
		int port = Waits.get(() -> {
			try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
				return socket.getLocalPort();
			}
		});
		this.server = postgres("postgres", "-D", "data", "-h", "127.0.0.1", "-p", Integer.toString(port), "-k", "");
		this.server.awaitOutput("ready to accept connections");
		this.url = "jdbc:postgresql://127.0.0.1:" + port + "/postgres?user=test&password=" + password;
		succeed(peer(SCHEMA));
		IntStream.range(0, 3).forEach((i) -> this.replicas.add(peer()));
		this.replicas.forEach((replica) -> replica.awaitOutput("Started"));
	}

	/** Replaces all keys with so many that are due at one time. */
	void schedule(int keys, Instant due, boolean aFifthFail) {
		int failing = aFifthFail ? keys / 5 : 0;
		// Shuffled, since it takes keys that are due together in the table's order.
		succeed(peer("truncate scheduled_tasks;"
				+ insert("tenant-", keys, "'" + due + "'").replace("'tenant-'",
						"case when i <= %d then '%s' else 'tenant-' end".formatted(failing, RunLog.DECLINED))
				+ " order by random();vacuum analyze"));
	}

	void addProbes(Instant from) {
		succeed(peer(insert(RunLog.PROBE, RunLog.PROBES, "timestamptz '%s' + random() * interval '%d seconds'"
			.formatted(from, RunLog.PROBE_PERIOD.toSeconds()))));
	}

	private static String insert(String prefix, int keys, String due) {
		return "insert into scheduled_tasks (task_name, task_instance, execution_time) select 'job', '%s' || i, %s from generate_series(1, %d) i"
			.formatted(prefix, due, keys);
	}

	private Child peer(String... sql) {
		return start(this.peer.with(this.url).with(sql).process(Map.of()));
	}

	private Child postgres(String program, String... arguments) {
		Project.require(Project.isOnPath(program), "This part needs PostgreSQL: run cluster/install-postgres.");
		// It refuses to run as root.
		List<String> command = new ArrayList<>(
				ROOT ? List.of("setpriv", "--reuid=" + NOBODY, "--regid=" + NOBODY, "--clear-groups") : List.of());
		command.add(Stream.of(System.getenv("PATH").split(File.pathSeparator))
			.map((folder) -> Path.of(folder, program))
			.filter(Files::isExecutable)
			.map((path) -> Waits.get(path::toRealPath).toString())
			.findFirst()
			.orElseThrow());
		command.addAll(List.of(arguments));
		return start(new ProcessBuilder(command).directory(this.home.toFile()));
	}

	private static Child start(ProcessBuilder process) {
		return new Child(process, (line) -> {
		});
	}

	private static void succeed(Child child) {
		try (child) {
			assertThat(child.awaitExit()).as(child::output).isZero();
		}
	}

	@Override
	public void close() {
		this.replicas.forEach(Child::close);
		this.server.terminateWithin(Duration.ofSeconds(20));
		this.server.close();
		Waits.run(() -> FileSystemUtils.deleteRecursively(this.home));
	}

}
