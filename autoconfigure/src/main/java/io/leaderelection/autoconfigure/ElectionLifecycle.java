package io.leaderelection.autoconfigure;

import java.util.List;
import java.util.function.Supplier;

import org.springframework.beans.factory.DisposableBean;
import org.springframework.context.SmartLifecycle;

import io.leaderelection.LeaderTask;
import io.leaderelection.runtime.Election;
import io.leaderelection.runtime.SoloLeadership;

/**
 * Starts the election last and stops it first. So the application is whole before it
 * leads, and the handover waits for no graceful shutdown of the web server.
 */
final class ElectionLifecycle implements SmartLifecycle, DisposableBean {

	private final Election election;

	private final ElectionBackend backend;

	private final Supplier<List<LeaderTask>> tasks;

	ElectionLifecycle(Election election, ElectionBackend backend, Supplier<List<LeaderTask>> tasks) {
		this.election = election;
		this.backend = backend;
		this.tasks = tasks;
	}

	@Override
	public void start() {
		this.election.start(this.tasks.get());
		if (this.backend instanceof SoloBackend) {
			new SoloLeadership(this.election, this.backend.store()).awaitFirstTerm();
		}
	}

	@Override
	public void stop() {
		this.election.stop();
	}

	@Override
	public boolean isRunning() {
		return this.election.isRunning();
	}

	// A refresh that fails after the start destroys beans without stopping them.
	@Override
	public void destroy() {
		stop();
	}

}
