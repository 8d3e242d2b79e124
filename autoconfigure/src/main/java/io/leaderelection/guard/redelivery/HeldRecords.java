package io.leaderelection.guard.redelivery;

import java.time.Duration;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

import io.leaderelection.NotLeaderException;
import io.leaderelection.election.concurrent.Threads;
import io.leaderelection.guard.CallAdmission;

import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;
import org.springframework.kafka.listener.MessageListenerContainer;

/**
 * The refused records of a Kafka listener that returns a future or a {@code Mono}. Spring
 * would acknowledge them, and cannot seek back to one. So they are left open, which
 * pauses the consumer, and a restart fetches them again once this replica leads.
 */
final class HeldRecords {

	private static final long PAUSE_MILLIS = 1000;

	private final MessageListenerContainer container;

	private final CallAdmission admission;

	/** Those of the refused calls. An empty one stands for the leader's own work. */
	private final Set<Optional<String>> keys = new HashSet<>();

	HeldRecords(MessageListenerContainer container, CallAdmission admission) {
		this.container = container;
		this.admission = admission;
	}

	synchronized void hold(Throwable failure) {
		if (this.keys.isEmpty()) {
			Threads.named("redelivery").newThread(this::fetchAgain).start();
		}
		this.keys.add(CallAdmission.refusalIn(failure).flatMap(NotLeaderException::key));
	}

	private void fetchAgain() {
		do {
			Threads.await(() -> !this.container.isRunning(), Duration.ofMillis(PAUSE_MILLIS));
		}
		while (!release());
		if (this.container instanceof ConcurrentMessageListenerContainer<?, ?> parent) {
			// A stopped parent would ignore the application's own stop().
			parent.getContainers().forEach((child) -> restart(child, parent));
		}
		else if (this.container.isRunning()) {
			this.container.stop();
			this.container.start();
		}
	}

	private static void restart(MessageListenerContainer child, MessageListenerContainer parent) {
		child.stop();
		if (parent.isRunning()) {
			child.start();
		}
		if (!parent.isRunning()) {
			child.stop();
		}
	}

	private synchronized boolean release() {
		boolean due = !this.container.isRunning()
				|| this.keys.stream().anyMatch((key) -> this.admission.admits(key.orElse(null)));
		if (due) {
			this.keys.clear();
		}
		return due;
	}

}
