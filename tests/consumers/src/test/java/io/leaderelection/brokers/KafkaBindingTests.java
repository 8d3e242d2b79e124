package io.leaderelection.brokers;

import java.util.List;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import org.springframework.context.ApplicationContext;

import static org.assertj.core.api.Assertions.assertThatException;

@Tag("slow")
class KafkaBindingTests extends StreamContract {

	@Test
	void aBindingWithoutAGroupStopsStartup() {
		assertThatException()
			.isThrownBy(() -> start("a", this::task, "spring.cloud.stream.bindings.orders-in-0.group="))
			.withMessageContaining("Set spring.cloud.stream.bindings.orders-in-0.group");
	}

	@Override
	Broker broker() {
		return KafkaBroker.SHARED;
	}

	@Override
	String binder() {
		return "kafka";
	}

	@Override
	List<String> binderProperties() {
		// Assigned partitions, so that the group does not keep the replicas apart.
		return List.of("spring.cloud.stream.kafka.default.consumer.auto-rebalance-enabled=false");
	}

	@Override
	void kill(ApplicationContext replica) throws Exception {
		send(replica, Journal.FATAL);
	}

}
