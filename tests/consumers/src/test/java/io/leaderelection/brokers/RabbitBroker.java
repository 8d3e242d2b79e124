package io.leaderelection.brokers;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentLinkedDeque;

import org.springframework.amqp.core.Queue;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.amqp.rabbit.core.RabbitAdmin;
import org.springframework.test.util.TestSocketUtils;
import org.springframework.util.function.ThrowingSupplier;

/**
 * A RabbitMQ node of this JVM's own, with every port on loopback.
 */
final class RabbitBroker extends Broker {

	// Not the script on the PATH, which switches to the system's user and folders.
	private static final Path SERVER = Path.of("/usr/lib/rabbitmq/bin/rabbitmq-server");

	private static RabbitBroker shared;

	private final Path home = Files.createTempDirectory(Path.of("target"), "rabbitmq").toAbsolutePath();

	private final Path log = this.home.resolve("log");

	private final Deque<Process> processes = new ConcurrentLinkedDeque<>();

	final RabbitAdmin admin;

	static synchronized RabbitBroker shared() {
		if (!Files.isExecutable(SERVER)) {
			Programs.missing("The tests of RabbitMQ need " + SERVER + ": install Debian's rabbitmq-server.");
		}
		if (shared == null) {
			shared = ThrowingSupplier.of(RabbitBroker::new).get();
		}
		return shared;
	}

	private RabbitBroker() throws Exception {
		Runtime.getRuntime().addShutdownHook(new Thread(this::end));
		int port = TestSocketUtils.findAvailableTcpPort();
		int names = TestSocketUtils.findAvailableTcpPort();
		Files.writeString(this.home.resolve("rabbitmq.conf"), """
				listeners.tcp.1 = 127.0.0.1:%d
				distribution.listener.interface = 127.0.0.1
				disk_free_limit.absolute = 1MB
				""".formatted(port));
		Files.writeString(this.home.resolve("plugins"), "[].");
		Map<String, String> environment = new HashMap<>(Map.of("PATH", System.getenv("PATH"), "LANG", "C.UTF-8", "HOME",
				this.home.toString(), "ERL_EPMD_ADDRESS", "127.0.0.1", "ERL_EPMD_PORT", String.valueOf(names),
				"RABBITMQ_NODENAME", "test@localhost", "RABBITMQ_DIST_PORT",
				String.valueOf(TestSocketUtils.findAvailableTcpPort()), "RABBITMQ_LOGS", "-",
				"RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS", "+S 1 +sbwt none +sbwtdcpu none +sbwtdio none -start_epmd false"
						+ " -kernel inet_dist_use_interface {127,0,0,1}"));
		Map.of("CONFIG_FILE", "rabbitmq.conf", "CONF_ENV_FILE", "none", "ADVANCED_CONFIG_FILE", "none.config",
				"ENABLED_PLUGINS_FILE", "plugins", "MNESIA_BASE", "data", "LOG_BASE", "logs")
			.forEach((name, file) -> environment.put("RABBITMQ_" + name, this.home.resolve(file).toString()));
		// Started here, or the node would leave one behind as a daemon.
		run(environment, "epmd");
		Replicas.await().ignoreExceptions().untilAsserted(() -> new Socket("127.0.0.1", names).close());
		Process node = run(environment, SERVER.toString());
		CachingConnectionFactory connections = new CachingConnectionFactory("127.0.0.1", port);
		Replicas.await()
			.atMost(Duration.ofMinutes(2))
			.pollInterval(Duration.ofMillis(200))
			.failFast("RabbitMQ has ended: see " + this.log, () -> !node.isAlive())
			.ignoreExceptions()
			.until(() -> connections.createConnection().isOpen());
		this.relay.forwardTo(port);
		this.admin = new RabbitAdmin(connections);
	}

	private Process run(Map<String, String> environment, String program) throws IOException {
		ProcessBuilder builder = new ProcessBuilder(program).directory(this.home.toFile())
			.redirectErrorStream(true)
			.redirectOutput(Redirect.appendTo(this.log.toFile()));
		builder.environment().clear();
		builder.environment().putAll(environment);
		this.processes.push(builder.start());
		return this.processes.peek();
	}

	private void end() {
		for (Process process : this.processes) {
			process.descendants().toList().forEach(ProcessHandle::destroyForcibly);
			process.destroyForcibly();
		}
	}

	@Override
	List<String> properties() {
		return List.of("spring.rabbitmq.host=127.0.0.1", "spring.rabbitmq.port=" + this.relay.port());
	}

	@Override
	void create(String queue) {
		this.admin.declareQueue(new Queue(queue));
	}

	@Override
	void send(String queue, String message) {
		this.admin.getRabbitTemplate().convertAndSend(queue, message);
	}

}
