package io.leaderelection.recipes;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

import io.leaderelection.TestLeadership;
import io.leaderelection.test.AutoConfigureLeadership;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.kafka.KafkaAutoConfiguration;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.context.SpringBootTest.WebEnvironment;
import org.springframework.context.Lifecycle;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.test.context.EmbeddedKafka;
import org.springframework.test.annotation.DirtiesContext;

import static io.leaderelection.recipes.Pause.await;
import static org.assertj.core.api.Assertions.assertThat;

@SpringBootTest(classes = { PaymentsConsumer.class, PaymentsConsumerTests.SlowLedger.class },
		webEnvironment = WebEnvironment.NONE,
		properties = { "spring.config.import=classpath:recipes/kafka.yaml",
				"spring.kafka.bootstrap-servers=${spring.embedded.kafka.brokers}" })
@ImportAutoConfiguration(KafkaAutoConfiguration.class)
@EmbeddedKafka(kraft = true, topics = "payments", partitions = 1, brokerProperties = "offsets.topic.num.partitions=1")
@AutoConfigureLeadership(leader = false)
@DirtiesContext
@Tag("slow")
class PaymentsConsumerTests {

	@Test
	void aHandoverFinishesOneRecordAndTheNextTermGoesOnFromThere(@Autowired TestLeadership election,
			@Autowired KafkaTemplate<String, String> kafka, @Autowired KafkaListenerEndpointRegistry listeners,
			@Autowired SlowLedger ledger) {
		List.of("1", "2", "3").forEach((payment) -> kafka.send("payments", payment).join());
		Lifecycle container = listeners.getListenerContainer("payments");
		assertThat(container.isRunning()).isFalse();

		election.grant();
		ledger.pause.handOver(election, () -> !container.isRunning());
		assertThat(ledger.payments).containsExactly("1");

		election.grant();
		await().until(() -> ledger.payments.contains("3"));
		assertThat(ledger.payments).containsExactly("1", "2", "3");
	}

	static class SlowLedger implements Ledger {

		final List<String> payments = new CopyOnWriteArrayList<>();

		final Pause pause = new Pause();

		@Override
		public void apply(String payment) {
			this.pause.hold();
			this.payments.add(payment);
		}

	}

}
