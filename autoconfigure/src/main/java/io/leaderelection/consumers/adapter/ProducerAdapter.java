package io.leaderelection.consumers.adapter;

import java.util.Objects;

import org.springframework.integration.endpoint.MessageProducerSupport;
import org.springframework.messaging.MessageChannel;

/**
 * A message-driven endpoint of Spring Integration that has no known container.
 */
record ProducerAdapter(MessageProducerSupport producer) implements Adapter {

	@Override
	public CallsInFlight hook() {
		MessageChannel output = Objects.requireNonNull(this.producer.getOutputChannel(), "No output channel is set");
		if (output instanceof CountedChannel ours) {
			return ours.calls();
		}
		CountedChannel ours = new CountedChannel(new CallsInFlight(), output);
		this.producer.setOutputChannel(ours);
		MessageChannel errors = this.producer.getErrorChannel();
		if (errors != null) {
			// It would take a refusal, and the source would count the message as handled.
			this.producer.setErrorChannel((message, timeout) -> {
				if (ours.calls().refuses() && message.getPayload() instanceof RuntimeException failure) {
					throw failure;
				}
				return errors.send(message, timeout);
			});
		}
		return ours.calls();
	}

	@Override
	public void stopTaking(CallsInFlight calls) {
		this.producer.stop();
	}

	@Override
	public boolean hasDied() {
		return !this.producer.isRunning();
	}

}
