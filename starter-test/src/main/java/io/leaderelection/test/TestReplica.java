package io.leaderelection.test;

import java.net.URI;

import org.springframework.context.ConfigurableApplicationContext;

/**
 * One replica of a {@link TestCluster}. No method waits for the others to react; call
 * {@link TestCluster#awaitSettled()} for that.
 */
public final class TestReplica {

	private final String name;

	private final ReplicaProcess process;

	TestReplica(String name, ReplicaProcess process) {
		this.name = name;
		this.process = process;
	}

	/** {@code replica-1}, {@code replica-2} and so on. Its identity begins with this. */
	public String name() {
		return this.name;
	}

	/** Shuts it down gracefully, as SIGTERM does, and returns when it has. */
	public void stop() {
		this.process.exit();
	}

	/**
	 * Ends it as SIGKILL does. Its work is interrupted, no listener hears of it, no
	 * {@code ShardState} is unloaded, and its Leases are left to expire. Its context is
	 * then closed to end its threads, so destroy methods do run.
	 */
	public void crash() {
		this.process.kill();
	}

	/** Keeps it from reaching the Leases. Other replicas still reach its port. */
	public void cutOff() {
		this.process.link.setCut(true);
	}

	/** Ends a {@link #cutOff()}. */
	public void reconnect() {
		this.process.link.setCut(!isRunning());
	}

	/** False once it has been stopped, has crashed, or has exited or halted by itself. */
	public boolean isRunning() {
		return this.process.isAlive();
	}

	public ConfigurableApplicationContext context() {
		return this.process.context();
	}

	public <T> T bean(Class<T> type) {
		return context().getBean(type);
	}

	/**
	 * The port of its web server, on loopback.
	 * @throws IllegalStateException if it has none
	 */
	public int port() {
		Integer port = context().getEnvironment().getProperty("local.server.port", Integer.class);
		if (port == null) {
			throw new IllegalStateException(
					this.name + " has no web server. In a @SpringBootTest, set webEnvironment = RANDOM_PORT");
		}
		return port;
	}

	/** The address of a path, such as {@code /orders?dryRun=true}, on its web server. */
	public URI uri(String path) {
		URI own = this.process.election().settings().address();
		return URI.create(((own != null) ? own.getScheme() : "http") + "://127.0.0.1:" + port() + path);
	}

	ReplicaProcess process() {
		return this.process;
	}

	@Override
	public String toString() {
		return this.name;
	}

}
