package io.leaderelection.recipes;

import io.leaderelection.LeaderTask;

import org.springframework.context.annotation.Bean;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.stereotype.Component;

@Component
class PaymentsConsumer {

	private final Ledger ledger;

	PaymentsConsumer(Ledger ledger) {
		this.ledger = ledger;
	}

	@KafkaListener(id = "payments", topics = "payments")
	void onPayment(String payment) {
		this.ledger.apply(payment);
	}

	@Bean
	static LeaderTask paymentsOnTheLeader() {
		return LeaderTask.ofListener("payments");
	}

}
