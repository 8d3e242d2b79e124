package io.leaderelection.spring.task.adapter;

import java.time.Duration;
import java.util.Objects;

import io.leaderelection.NotLeaderException;
import io.leaderelection.concurrent.Threads;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import jakarta.jms.Session;

import org.springframework.jms.listener.AbstractMessageListenerContainer;
import org.springframework.jms.listener.DefaultMessageListenerContainer;
import org.springframework.jms.listener.SessionAwareMessageListener;

/**
 * A JMS listener container. It has no advice, so its listener is wrapped.
 */
record JmsAdapter(AbstractMessageListenerContainer container) implements Adapter {

	private static final long LAST_RECEIVE_SECONDS = 5;

	@Override
	public CallsInFlight hook() {
		Object listener = Objects.requireNonNull(this.container.getMessageListener(), "The container has no listener");
		if (listener instanceof Counting ours) {
			return ours.calls();
		}
		Counting ours = new Counting(new CallsInFlight(), listener, this.container);
		this.container.setMessageListener(ours);
		return ours.calls();
	}

	@Override
	public void stopTaking(CallsInFlight calls) {
		// Not with a callback, which is forgotten if a restart has not woken the
		// consumers.
		this.container.stop();
		calls.awaitNone();
		// The last commit and the last receive. It has no shutdown time-out of its own.
		if (this.container instanceof DefaultMessageListenerContainer polling) {
			Threads.await(() -> polling.getActiveConsumerCount() == 0, Duration.ofSeconds(LAST_RECEIVE_SECONDS));
		}
	}

	@Override
	public boolean hasDied() {
		return !this.container.isRunning();
	}

	private record Counting(CallsInFlight calls, Object listener,
			AbstractMessageListenerContainer container) implements SessionAwareMessageListener<Message> {

		@Override
		@SuppressWarnings("unchecked")
		public void onMessage(Message message, Session session) throws JMSException {
			try (CountedCall ignored = CountedCall.begin(this.calls, this::refuse)) {
				if (this.listener instanceof SessionAwareMessageListener<?> withSession) {
					((SessionAwareMessageListener<Message>) withSession).onMessage(message, session);
				}
				else {
					((MessageListener) this.listener).onMessage(message);
				}
			}
		}

		private NotLeaderException refuse() {
			// Or the message would come straight back, until it is a dead letter.
			this.container.stop();
			return new NotLeaderException(this.calls.refusal(), null, null, true);
		}

	}

}
