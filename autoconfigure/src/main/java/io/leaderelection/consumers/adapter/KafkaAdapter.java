package io.leaderelection.consumers.adapter;

import java.time.Duration;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicBoolean;

import io.leaderelection.election.concurrent.Threads;
import org.apache.kafka.clients.consumer.ConsumerConfig;

import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.DelegatingMessageListener;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.listener.adapter.AsyncRepliesAware;
import org.springframework.util.CollectionUtils;
import org.springframework.util.StringUtils;

/**
 * A Kafka listener container.
 */
record KafkaAdapter(MessageListenerContainer container) implements Adapter {

	@Override
	public CallsInFlight hook() {
		// It would start itself from another thread, perhaps after the term.
		this.container.getContainerProperties().setRestartAfterAuthExceptions(false);
		if (this.container instanceof AbstractMessageListenerContainer) {
			turnOffAutoCommit(this.container.getContainerProperties());
		}
		// A share consumer has no interceptors. The others get no advice, since they
		// would not know their listener behind its proxy, and observe each call twice.
		return (this.container instanceof AbstractMessageListenerContainer<?, ?> intercepted)
				? KafkaHooks.intercept(intercepted) : KafkaHooks.advise(this.container.getContainerProperties());
	}

	// It commits all that was fetched. A copy, since a factory's containers share these.
	private static void turnOffAutoCommit(ContainerProperties container) {
		Properties own = container.getKafkaConsumerProperties();
		Properties changed = new Properties();
		CollectionUtils.mergePropertiesIntoMap(own, changed);
		changed.setProperty(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, "false");
		container.setKafkaConsumerProperties(changed);
	}

	@Override
	public void stopTaking(CallsInFlight calls) {
		AtomicBoolean stopped = new AtomicBoolean();
		this.container.stop(() -> stopped.set(true));
		calls.awaitNone();
		// The time-out begins only now, or a slow record would leave none for its commit.
		Threads.await(stopped::get, Duration.ofMillis(this.container.getContainerProperties().getShutdownTimeout()));
	}

	@Override
	public boolean hasDied() {
		return !this.container.isRunning() || !this.container.isChildRunning() || !this.container.isInExpectedState();
	}

	@Override
	public Optional<Objection> flaw() {
		boolean assigned = this.container instanceof AbstractMessageListenerContainer
				&& this.container.getContainerProperties().getTopicPartitions() != null;
		return (assigned && !StringUtils.hasText(this.container.getGroupId()))
				? Optional.of(new Objection("its Kafka listener has no group in which to commit", "Give it a groupId."))
				: Optional.empty();
	}

	@Override
	public Optional<Objection> blindSpot() {
		Object listener = this.container.getContainerProperties().getMessageListener();
		while (listener instanceof DelegatingMessageListener<?> wrapper) {
			listener = wrapper.getDelegate();
		}
		boolean endsLater = this.container.getContainerProperties().isAsyncAcks()
				|| (listener instanceof AsyncRepliesAware replies && replies.isAsyncReplies());
		return endsLater ? Optional.of(Unseen.ASYNC_RESULT) : Optional.empty();
	}

}
