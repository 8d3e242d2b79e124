package io.leaderelection.guard.redelivery;

import io.leaderelection.election.scope.TermWork;
import io.leaderelection.guard.CallAdmission;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import jakarta.jms.Session;

import org.springframework.jms.listener.AbstractMessageListenerContainer;
import org.springframework.jms.listener.SessionAwareMessageListener;

/**
 * Gives back a JMS message whose listener was refused. Without a transaction, it would be
 * acknowledged whatever its listener throws.
 */
final class JmsRedelivery implements Redelivery {

	@Override
	public boolean keepRefused(Object component) {

		if (!(component instanceof AbstractMessageListenerContainer container)) {
			return false;
		}
		Object listener = container.getMessageListener();
		if (listener != null && !container.isSessionTransacted()
				&& container.getSessionAcknowledgeMode() != Session.CLIENT_ACKNOWLEDGE) {
			container.setSessionAcknowledgeMode(Session.CLIENT_ACKNOWLEDGE);
			container.setMessageListener(new Keeping(listener));
		}
		return true;
	}

	private record Keeping(Object listener) implements SessionAwareMessageListener<Message> {

		@Override
		@SuppressWarnings("unchecked")
		public void onMessage(Message message, Session session) throws JMSException {
			try {
				if (this.listener instanceof SessionAwareMessageListener<?> withSession) {
					((SessionAwareMessageListener<Message>) withSession).onMessage(message, session);
				}
				else {
					((MessageListener) this.listener).onMessage(message);
				}
			}
			catch (JMSException | RuntimeException ex) {
				if (!session.getTransacted()) {
					settle(message, session, ex);
				}
				throw ex;
			}
		}

		// One that fails by itself is still dropped, as the application has chosen.
		private static void settle(Message message, Session session, Exception failure) throws JMSException {
			TermWork work = TermWork.ofThisThread();
			if (!CallAdmission.isRefusal(failure) && (work == null || !work.isCutShort())) {
				message.acknowledge();
			}
			else if (session.getAcknowledgeMode() != Session.CLIENT_ACKNOWLEDGE) {
				// A simple container has opened it before the mode was changed.
				session.recover();
			}
		}

	}

}
