package io.leaderelection.election.context;

import java.util.Optional;

import io.leaderelection.election.driver.Shutdown;

import org.springframework.beans.factory.DisposableBean;
import org.springframework.context.ApplicationContext;
import org.springframework.context.SmartLifecycle;

/**
 * Starts the election last and stops it first. So the application is whole before it
 * leads, and the handover waits for no graceful shutdown of the web server.
 */
public final class ElectionLifecycle implements SmartLifecycle, DisposableBean {

	private final ElectionHost host;

	private final ApplicationContext context;

	private volatile boolean running;

	private volatile Optional<Shutdown> shutdown = Optional.empty();

	public ElectionLifecycle(ElectionHost host, ApplicationContext context) {
		this.host = host;
		this.context = context;
	}

	@Override
	public void start() {
		if (!this.running) {
			this.host.join(this.context);
			this.running = true;
		}
	}

	@Override
	public void stop() {
		if (this.running) {
			this.running = false;
			this.shutdown = this.host.leave(this.context);
		}
	}

	@Override
	public boolean isRunning() {
		return this.running;
	}

	@Override
	public void destroy() {
		// A refresh that fails after the start destroys beans without stopping them.
		stop();
		// Overdue work may have ended while Spring waited for its executor.
		this.shutdown.ifPresent(ElectionHost::finish);
	}

}
