package io.leaderelection.consumers.adapter;

import java.time.Duration;
import java.util.Objects;
import java.util.Optional;

import io.leaderelection.NotLeaderException;
import io.leaderelection.election.concurrent.Threads;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import org.jspecify.annotations.Nullable;

import org.springframework.jms.connection.CachingConnectionFactory;
import org.springframework.jms.connection.DelegatingConnectionFactory;
import org.springframework.jms.listener.AbstractMessageListenerContainer;
import org.springframework.jms.listener.DefaultMessageListenerContainer;
import org.springframework.jms.listener.SessionAwareMessageListener;
import org.springframework.jms.listener.SimpleMessageListenerContainer;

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
		// The receive that is under way at a stop may still bring a message.
		this.container.setAcceptMessagesWhileStopping(true);
		boolean acknowledgedOnReceipt = !this.container.isSessionTransacted()
				&& this.container.getSessionAcknowledgeMode() != Session.CLIENT_ACKNOWLEDGE;
		if (acknowledgedOnReceipt) {
			this.container.setSessionAcknowledgeMode(Session.CLIENT_ACKNOWLEDGE);
		}
		Counting ours = new Counting(new CallsInFlight(), listener, this.container, acknowledgedOnReceipt);
		this.container.setMessageListener(ours);
		return ours.calls();
	}

	@Override
	public void stopTaking(CallsInFlight calls) {
		if (this.container instanceof SimpleMessageListenerContainer simple) {
			new PushedConsumers(simple).close();
			calls.awaitNone();
			release();
			return;
		}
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

	@Override
	public void release() {
		if (this.container instanceof SimpleMessageListenerContainer simple) {
			new PushedConsumers(simple).discard();
		}
	}

	@Override
	public Optional<Objection> flaw() {
		Destination destination = this.container.getDestination();
		boolean isTopic = (destination != null) ? !(destination instanceof Queue) : this.container.isPubSubDomain();
		if (isTopic && !this.container.isSubscriptionDurable()) {
			return Optional.of(new Objection("its subscription to a JMS topic ends with each term",
					"Make the subscription durable and shared, or listen to a queue."));
		}
		if (cachesConsumers(this.container.getConnectionFactory())) {
			return Optional.of(new Objection("its CachingConnectionFactory keeps a closed consumer's messages",
					"Call setCacheConsumers(false) on that, or set spring.jms.cache.consumers=false."));
		}
		if (this.container instanceof SimpleMessageListenerContainer simple && new PushedConsumers(simple).handOff()) {
			return Optional.of(new Objection("its container acknowledges a message that its executor has yet to run",
					"Remove the executor, or use a DefaultMessageListenerContainer."));
		}
		return Optional.empty();
	}

	private static boolean cachesConsumers(@Nullable ConnectionFactory connections) {
		return (connections instanceof DelegatingConnectionFactory wrapper)
				? cachesConsumers(wrapper.getTargetConnectionFactory())
				: connections instanceof CachingConnectionFactory caching && caching.isCacheConsumers();
	}

	/**
	 * The application's listener, counted.
	 *
	 * @param dropsFailures whether the application's own setting would have acknowledged
	 * a message that fails by itself
	 */
	private record Counting(CallsInFlight calls, Object listener, AbstractMessageListenerContainer container,
			boolean dropsFailures) implements SessionAwareMessageListener<Message> {

		@Override
		public void onMessage(Message message, Session session) throws JMSException {
			CountedCall.make(this.calls, this::refuse, () -> {
				try {
					deliver(message, session);
					return message;
				}
				catch (JMSException | RuntimeException ex) {
					if (this.dropsFailures && !this.calls.isCutShort() && !session.getTransacted()) {
						message.acknowledge();
					}
					throw ex;
				}
			});
		}

		@SuppressWarnings("unchecked")
		private void deliver(Message message, Session session) throws JMSException {
			if (this.listener instanceof SessionAwareMessageListener<?> withSession) {
				((SessionAwareMessageListener<Message>) withSession).onMessage(message, session);
			}
			else {
				((MessageListener) this.listener).onMessage(message);
			}
		}

		// The message must not come straight back, or it would soon be a dead letter.
		private NotLeaderException refuse() {
			// An interrupt would fail the rollback.
			Thread.interrupted();
			if (this.container instanceof SimpleMessageListenerContainer) {
				PushedConsumers.giveTimeToClose();
			}
			else {
				this.container.stop();
			}
			return new NotLeaderException(this.calls.refusal(), null, null, true);
		}

	}

}
