package io.leaderelection.recipes;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

import javax.sql.DataSource;

import io.leaderelection.brokers.Programs;

import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.util.FileSystemUtils;

import static io.leaderelection.recipes.Pause.await;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * A PostgreSQL server of the test's own, on loopback, from the programs on the PATH.
 */
public final class Postgres implements AutoCloseable {

	private static final boolean ROOT = "root".equals(System.getProperty("user.name"));

	private static final String NOBODY = "65534";

	private final String password = UUID.randomUUID().toString();

	private final Path programs = findPrograms();

	// Not under target, which another user may be unable to reach.
	private final Path home = Files.createTempDirectory("recipes-postgres");

	private final Path log = this.home.resolve("log");

	private Optional<Process> server = Optional.empty();

	public Postgres() throws IOException {
	}

	public DataSource start() throws IOException, InterruptedException {
		Files.writeString(this.home.resolve("password"), this.password);
		if (ROOT) {
			Files.setAttribute(this.home, "unix:uid", Integer.valueOf(NOBODY));
		}
		int exit = run("initdb", "--pgdata=data", "--username=test", "--pwfile=password", "--auth=scram-sha-256",
				"--locale=C", "--no-sync")
			.waitFor();
		assertThat(exit).as(Files.readString(this.log)).isZero();
		int port = freePort();
		Process postgres = run("postgres", "-D", "data", "-h", "127.0.0.1", "-p", String.valueOf(port), "-k", "", "-F");
		this.server = Optional.of(postgres);
		DataSource database = new DriverManagerDataSource("jdbc:postgresql://127.0.0.1:" + port + "/postgres", "test",
				this.password);
		await().ignoreExceptionsInstanceOf(SQLException.class).until(() -> {
			assertThat(postgres.isAlive()).as(Files.readString(this.log)).isTrue();
			database.getConnection().close();
			return true;
		});
		return database;
	}

	@Override
	public void close() throws IOException, InterruptedException {
		if (this.server.isPresent()) {
			Process postgres = this.server.get();
			postgres.destroy();
			if (!postgres.waitFor(10, TimeUnit.SECONDS)) {
				postgres.descendants().forEach(ProcessHandle::destroyForcibly);
				postgres.destroyForcibly().waitFor();
			}
		}
		FileSystemUtils.deleteRecursively(this.home);
	}

	private Process run(String program, String... arguments) throws IOException {
		List<String> command = new ArrayList<>();
		if (ROOT) {
			// PostgreSQL refuses to run as root.
			command.addAll(List.of("setpriv", "--reuid=" + NOBODY, "--regid=" + NOBODY, "--clear-groups"));
		}
		command.add(this.programs.resolve(program).toString());
		command.addAll(List.of(arguments));
		return new ProcessBuilder(command).directory(this.home.toFile())
			.redirectErrorStream(true)
			.redirectOutput(this.log.toFile())
			.start();
	}

	private static int freePort() throws IOException {
		try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
			return socket.getLocalPort();
		}
	}

	private static Path findPrograms() throws IOException {
		for (String folder : System.getenv("PATH").split(File.pathSeparator)) {
			if (Stream.of("initdb", "postgres").allMatch((name) -> Files.isExecutable(Path.of(folder, name)))) {
				return Path.of(folder, "postgres").toRealPath().getParent();
			}
		}
		return Programs
			.missing("The outbox recipe and the tests of Quartz need PostgreSQL's initdb and postgres on PATH: "
					+ "run cluster/install-postgres, and add .tools/bin to PATH.");
	}

}
