package io.leaderelection.guard.redelivery;

import org.springframework.beans.DirectFieldAccessor;
import org.springframework.cloud.stream.binder.AbstractMessageChannelBinder;
import org.springframework.cloud.stream.binder.Binder;
import org.springframework.cloud.stream.binder.BinderCustomizer;
import org.springframework.cloud.stream.binder.ConsumerProperties;
import org.springframework.cloud.stream.binder.ProducerProperties;
import org.springframework.cloud.stream.config.ConsumerEndpointCustomizer;
import org.springframework.integration.core.MessageProducer;

/**
 * Gets at a Stream binding's endpoint before its binder starts it. A bean that customizes
 * endpoints would clash with the application's own.
 */
public final class BindingRedelivery implements BinderCustomizer {

	private final Redeliveries redeliveries;

	public BindingRedelivery(Redeliveries redeliveries) {
		this.redeliveries = redeliveries;
	}

	@Override
	@SuppressWarnings("unchecked")
	public void customize(Binder<?, ? extends ConsumerProperties, ? extends ProducerProperties> binder, String name) {
		if (binder instanceof AbstractMessageChannelBinder<?, ?, ?> channels
				&& new DirectFieldAccessor(binder)
					.getPropertyValue("consumerCustomizer") instanceof ConsumerEndpointCustomizer<?> own
				&& !(own instanceof Keeping)) {
			channels.setConsumerEndpointCustomizer(
					new Keeping((ConsumerEndpointCustomizer<MessageProducer>) own, this.redeliveries));
		}
	}

	private record Keeping(ConsumerEndpointCustomizer<MessageProducer> own,
			Redeliveries redeliveries) implements ConsumerEndpointCustomizer<MessageProducer> {

		@Override
		public void configure(MessageProducer endpoint, String destination, String group) {
			this.own.configure(endpoint, destination, group);
			this.redeliveries.keepRefused(endpoint);
		}

	}

}
