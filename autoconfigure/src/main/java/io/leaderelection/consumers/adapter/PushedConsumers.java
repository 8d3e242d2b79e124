package io.leaderelection.consumers.adapter;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

import io.leaderelection.election.concurrent.Threads;
import jakarta.jms.MessageConsumer;

import org.springframework.jms.listener.SimpleMessageListenerContainer;
import org.springframework.jms.support.JmsUtils;

/**
 * The consumers of a simple JMS container. It opens them when it is made and keeps them
 * when it stops, and the broker goes on giving them their share of the messages.
 */
record PushedConsumers(SimpleMessageListenerContainer container) {

	private static final long CLOSING_MILLIS = 500;

	/** Ends the deliveries. All at once, since each waits for its message in progress. */
	void close() {
		CompletableFuture
			.allOf(this.<Set<MessageConsumer>>field("consumers")
				.stream()
				.flatMap((consumers) -> List.copyOf(consumers).stream())
				.map((consumer) -> CompletableFuture.runAsync(() -> JmsUtils.closeMessageConsumer(consumer),
						(close) -> Threads.named("stop").newThread(close).start()))
				.toArray(CompletableFuture<?>[]::new))
			.join();
	}

	/** For a listener's thread, which cannot tell which of the consumers is its own. */
	static void giveTimeToClose() {
		Threads.await(() -> false, Duration.ofMillis(CLOSING_MILLIS));
	}

	/** Leaves the container stopped, to open new ones at its next start. */
	void discard() {
		this.container.shutdown();
		Fields.clear(this.container, SimpleMessageListenerContainer.class, "consumers");
		this.container.setConnectLazily(true);
		this.container.initialize();
	}

	boolean handOff() {
		return field("taskExecutor").isPresent();
	}

	private <T> Optional<T> field(String name) {
		return Fields.read(this.container, SimpleMessageListenerContainer.class, name);
	}

}
