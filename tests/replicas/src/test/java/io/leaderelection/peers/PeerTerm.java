package io.leaderelection.peers;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;

import io.leaderelection.recorder.Recorder;

/**
 * A Java peer's settings, and the report of its one term.
 */
final class PeerTerm {

	final String identity = System.getenv("HOSTNAME");

	final Duration leaseDuration;

	final Duration renewDeadline;

	final Duration retryPeriod;

	private volatile boolean leading;

	PeerTerm(String[] args) {
		this.leaseDuration = Duration.ofSeconds(Long.parseLong(args[0]));
		this.renewDeadline = Duration.ofSeconds(Long.parseLong(args[1]));
		this.retryPeriod = Duration.ofSeconds(Long.parseLong(args[2]));
	}

	void begin() {
		Recorder.record("granted", this.identity, -1, System.nanoTime());
		this.leading = true;
		new Thread(() -> Recorder.work(this.identity, -1, () -> this.leading)).start();
	}

	void end() {
		this.leading = false;
	}

	void following(String leader) {
		System.out.println("Following " + leader);
	}

	void keepAlive() {
		new CompletableFuture<Void>().join();
	}

}
