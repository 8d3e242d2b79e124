package io.leaderelection.brokers;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;

import io.leaderelection.LeaderOnly;
import io.leaderelection.NotLeaderException;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.kafka.annotation.KafkaListener;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * A listener on every replica calls a guarded service. A follower must not acknowledge.
 */
class RefusedMessageTests {

	abstract static class Contract extends Replicas {

		abstract Broker broker();

		/** How many refusals a message must outlast. */
		abstract int refusals();

		@Override
		List<String> properties() {
			return broker().properties();
		}

		@Test
		void aRefusedMessageIsDeliveredAgain() throws Exception {
			broker().create(this.queue);
			ConfigurableApplicationContext replica = startWith("a", (context) -> context.registerBean(Ledger.class));
			Listener listener = replica.getBean(Listener.class);
			listener.whenRefused = (count) -> {
				if (count == refusals()) {
					roles(replica).grant();
				}
			};
			roles(replica).revoke();
			broker().send(this.queue, "order");
			await().until(() -> replica.getBean(Ledger.class).entries(), List.of("order")::equals);
			assertThat(listener.refused).hasValue(refusals());
		}

	}

	@Nested
	class Kafka extends Contract {

		@Override
		Broker broker() {
			return KafkaBroker.SHARED;
		}

		// More than a container's ten attempts.
		@Override
		int refusals() {
			return 11;
		}

		@Override
		Class<? extends Application> application() {
			return KafkaOrders.class;
		}

		@Override
		String autoConfigurations() {
			return "KafkaAutoConfiguration";
		}

	}

	@Nested
	class Jms extends Contract {

		@Override
		Broker broker() {
			return ArtemisBroker.SHARED;
		}

		@Override
		int refusals() {
			return 2;
		}

		@Override
		Class<? extends Application> application() {
			return JmsOrders.class;
		}

		@Override
		String autoConfigurations() {
			return "(Jms|Artemis)AutoConfiguration";
		}

	}

	@Nested
	class Rabbit extends Contract {

		@Override
		Broker broker() {
			return RabbitBroker.shared();
		}

		@Override
		int refusals() {
			return 2;
		}

		@Override
		Class<? extends Application> application() {
			return RabbitOrders.class;
		}

		@Override
		String autoConfigurations() {
			return "RabbitAutoConfiguration";
		}

	}

	static class Ledger {

		private final List<String> entries = new CopyOnWriteArrayList<>();

		@LeaderOnly
		void add(String entry) {
			this.entries.add(entry);
		}

		List<String> entries() {
			return this.entries;
		}

	}

	abstract static class Listener extends Application {

		final AtomicInteger refused = new AtomicInteger();

		volatile IntConsumer whenRefused;

		@Autowired
		private Ledger ledger;

		void record(String order) {
			try {
				this.ledger.add(order);
			}
			catch (NotLeaderException ex) {
				this.whenRefused.accept(this.refused.incrementAndGet());
				throw ex;
			}
		}

	}

	static class KafkaOrders extends Listener {

		@KafkaListener(topics = "${queue}", groupId = "${queue}")
		void take(String order) {
			record(order);
		}

	}

	static class JmsOrders extends Listener {

		@JmsListener(destination = "${queue}")
		void take(String order) {
			record(order);
		}

	}

	static class RabbitOrders extends Listener {

		@RabbitListener(queues = "${queue}")
		void take(String order) {
			record(order);
		}

	}

}
