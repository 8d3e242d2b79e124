package io.leaderelection.consumers.adapter;

import io.leaderelection.election.scope.TermWork;

import org.springframework.integration.endpoint.MessageProducerSupport;
import org.springframework.messaging.Message;
import org.springframework.messaging.MessageChannel;

/**
 * An endpoint between its container and the application. It would retry a message that
 * was cut short, and then send it to its dead letters. So it is told that all went well,
 * and the container's hook gives the message back.
 */
record EndpointRetries(MessageProducerSupport endpoint) implements Adapter {

	@Override
	public CallsInFlight hook() {
		MessageChannel output = this.endpoint.getOutputChannel();
		if (output != null && !(output instanceof Hiding)) {
			this.endpoint.setOutputChannel(new Hiding(output));
		}
		return new CallsInFlight();
	}

	private record Hiding(MessageChannel output) implements MessageChannel {

		@Override
		public boolean send(Message<?> message, long timeout) {
			try {
				return isCutShort() || this.output.send(message, timeout);
			}
			catch (RuntimeException ex) {
				if (isCutShort()) {
					return true;
				}
				throw ex;
			}
		}

		private static boolean isCutShort() {
			TermWork work = TermWork.ofThisThread();
			return work != null && work.isCutShort();
		}

	}

}
