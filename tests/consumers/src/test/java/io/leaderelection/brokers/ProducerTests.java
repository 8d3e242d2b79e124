package io.leaderelection.brokers;

import java.time.Duration;
import java.util.concurrent.BlockingDeque;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

import io.leaderelection.LeaderTask;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import org.springframework.context.ApplicationContext;
import org.springframework.context.Lifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.integration.channel.DirectChannel;
import org.springframework.integration.endpoint.MessageProducerSupport;
import org.springframework.messaging.MessagingException;
import org.springframework.messaging.support.GenericMessage;

/**
 * A message-driven endpoint of Spring Integration with no listener container, whose stop
 * waits for nothing.
 */
@Tag("slow")
class ProducerTests extends ComponentContract {

	@Test
	void oneThatIsStoppedRestartsOnlyOnceItsMessageIsDone() throws Exception {
		ApplicationContext replica = start("a", (context) -> LeaderTask.restarting(task(context)));
		beginSlowMessage(replica);
		kill(replica);
		await().during(Duration.ofMillis(5 * IMPATIENT)).until(() -> !consumer(replica).isRunning());
		this.journal.letGo.countDown();
		awaitRunning(replica);
	}

	@Override
	Class<? extends Application> application() {
		return WithEndpoint.class;
	}

	@Override
	String autoConfigurations() {
		return "\\.IntegrationAutoConfiguration";
	}

	@Override
	boolean hasOwnHook() {
		return false;
	}

	@Override
	LeaderTask task(ApplicationContext replica) {
		return LeaderTask.of(consumer(replica));
	}

	@Override
	Lifecycle consumer(ApplicationContext replica) {
		return replica.getBean(Endpoint.class);
	}

	@Override
	void send(ApplicationContext replica, String message) {
		replica.getBean(Endpoint.class).queue.add(message);
	}

	static class WithEndpoint extends Application {

		@Bean
		Endpoint endpoint() {
			DirectChannel output = new DirectChannel();
			output.subscribe((message) -> handle((String) message.getPayload()));
			Endpoint endpoint = new Endpoint();
			endpoint.setOutputChannel(output);
			return endpoint;
		}

	}

	static class Endpoint extends MessageProducerSupport {

		final BlockingDeque<String> queue = new LinkedBlockingDeque<>();

		private volatile Thread reader;

		@Override
		protected void doStart() {
			this.reader = new Thread(() -> {
				while (this.reader == Thread.currentThread()) {
					pass(this.queue.poll());
					LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
				}
			});
			this.reader.start();
		}

		private void pass(String message) {
			try {
				if (message != null) {
					sendMessage(new GenericMessage<>(message));
				}
			}
			catch (MessagingException ex) {
				this.queue.addFirst(message);
			}
		}

		@Override
		protected void doStop() {
			this.reader = null;
		}

	}

}
