package io.leaderelection.election.context;

import java.util.concurrent.ThreadFactory;

import io.leaderelection.election.concurrent.JvmPlatform;
import io.leaderelection.election.concurrent.Platform;

import org.springframework.core.env.Environment;
import org.springframework.core.task.VirtualThreadTaskExecutor;

/**
 * Runs tasks on virtual threads. The election's own threads stay as they are, so that
 * tasks which never yield cannot hold up a renewal.
 */
final class VirtualThreadPlatform extends JvmPlatform {

	private final ThreadFactory threads = new VirtualThreadTaskExecutor().getVirtualThreadFactory();

	private VirtualThreadPlatform() {
	}

	/** This one, on the conditions on which Boot uses virtual threads. */
	static Platform orPlain(Environment environment) {
		return (environment.getProperty("spring.threads.virtual.enabled", Boolean.class, false)
				&& Runtime.version().feature() >= 21) ? new VirtualThreadPlatform() : new JvmPlatform();
	}

	@Override
	public void spawnTask(String name, Runnable task) {
		Thread thread = this.threads.newThread(task);
		thread.setName("leader-election-" + name);
		thread.start();
	}

}
