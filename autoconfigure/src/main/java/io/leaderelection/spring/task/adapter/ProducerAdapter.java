package io.leaderelection.spring.task.adapter;

import java.util.Objects;

import io.leaderelection.NotLeaderException;

import org.springframework.integration.endpoint.MessageProducerSupport;
import org.springframework.messaging.Message;
import org.springframework.messaging.MessageChannel;

/**
 * A message-driven endpoint of Spring Integration that has no known container. Its output
 * channel is wrapped, because an interceptor would also count that channel's other
 * senders, and is not told when a call ends in an error.
 */
record ProducerAdapter(MessageProducerSupport producer) implements Adapter {

	@Override
	public CallsInFlight hook() {
		MessageChannel output = Objects.requireNonNull(this.producer.getOutputChannel(), "No output channel is set");
		if (output instanceof Counting ours) {
			return ours.calls();
		}
		Counting ours = new Counting(new CallsInFlight(), output);
		this.producer.setOutputChannel(ours);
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

	private record Counting(CallsInFlight calls, MessageChannel output) implements MessageChannel {

		@Override
		public boolean send(Message<?> message, long timeout) {
			try (CountedCall ignored = CountedCall.begin(this.calls,
					() -> new NotLeaderException(this.calls.refusal(), null, null, true))) {
				return this.output.send(message, timeout);
			}
		}

	}

}
