package io.leaderelection.brokers;

import org.junit.jupiter.api.Tag;

import org.springframework.context.ApplicationContext;

@Tag("slow")
class SimpleRabbitTests extends RabbitContract {

	@Override
	String type() {
		return "simple";
	}

	@Override
	void kill(ApplicationContext replica) throws Exception {
		send(replica, Journal.FATAL);
	}

}
