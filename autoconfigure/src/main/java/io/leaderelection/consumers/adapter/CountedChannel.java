package io.leaderelection.consumers.adapter;

import io.leaderelection.NotLeaderException;

import org.springframework.integration.StaticMessageHeaderAccessor;
import org.springframework.integration.acks.AckUtils;
import org.springframework.integration.acks.AcknowledgmentCallback;
import org.springframework.messaging.Message;
import org.springframework.messaging.MessageChannel;

/**
 * Stands before an endpoint's output channel. An interceptor would also count that
 * channel's other senders, and is not told when a call ends in an error.
 */
record CountedChannel(CallsInFlight calls, MessageChannel output) implements MessageChannel {

	@Override
	public boolean send(Message<?> message, long timeout) {
		return CountedCall.make(this.calls, () -> refuse(message), () -> this.output.send(message, timeout));
	}

	private NotLeaderException refuse(Message<?> message) {
		// For an exception alone, a source would reject the message for good.
		AcknowledgmentCallback source = StaticMessageHeaderAccessor.getAcknowledgmentCallback(message);
		if (source != null && !source.isAcknowledged()) {
			AckUtils.requeue(source);
		}
		return new NotLeaderException(this.calls.refusal(), null, null, true);
	}

}
