package io.leaderelection.brokers;

import java.time.Duration;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import org.springframework.context.ApplicationContext;

import static org.assertj.core.api.Assertions.assertThat;

@Tag("long")
class DirectRabbitTests extends RabbitContract {

	@Test
	void aHandoverEndsThoughTheContainerNeverConnected() throws Exception {
		broker().relay.goAway();
		ApplicationContext replica = start("a", this::task);
		awaitRunning(replica);
		assertThat(inBackground(roles(replica)::revoke)).succeedsWithin(Duration.ofSeconds(20));
	}

	@Override
	String type() {
		return "direct";
	}

}
