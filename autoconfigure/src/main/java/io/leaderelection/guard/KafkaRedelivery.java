package io.leaderelection.guard;

import org.springframework.context.ApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.util.backoff.FixedBackOff;

/**
 * Keeps a Kafka record whose listener was refused. With no error handler, a container
 * tries ten times at once, and then commits past the record.
 */
public final class KafkaRedelivery implements SmartLifecycle {

	private static final long PAUSE_MILLIS = 1000;

	private final ApplicationContext context;

	private final CallAdmission admission;

	private volatile boolean running;

	public KafkaRedelivery(ApplicationContext context, CallAdmission admission) {
		this.context = context;
		this.admission = admission;
	}

	@Override
	public void start() {
		this.running = true;
		if (this.admission.isInUse()) {
			this.context.getBeansOfType(KafkaListenerEndpointRegistry.class, false, false)
				.values()
				.forEach((registry) -> registry.getAllListenerContainers().forEach(KafkaRedelivery::keepRefused));
		}
	}

	// A handler would keep a transaction from rolling back.
	@SuppressWarnings({ "deprecation", "removal", "NullAway" })
	private static void keepRefused(MessageListenerContainer listener) {
		if (listener instanceof AbstractMessageListenerContainer<?, ?> container
				&& container.getCommonErrorHandler() == null
				&& container.getContainerProperties().getKafkaAwareTransactionManager() == null
				&& container.getContainerProperties().getTransactionManager() == null) {
			DefaultErrorHandler handler = new DefaultErrorHandler();
			handler.setBackOffFunction((record, failure) -> CallAdmission.isRefusal(failure)
					? new FixedBackOff(PAUSE_MILLIS, FixedBackOff.UNLIMITED_ATTEMPTS) : null);
			container.setCommonErrorHandler(handler);
		}
	}

	@Override
	public void stop() {
		this.running = false;
	}

	@Override
	public boolean isRunning() {
		return this.running;
	}

	/** Before any container starts. */
	@Override
	public int getPhase() {
		return Integer.MIN_VALUE;
	}

}
