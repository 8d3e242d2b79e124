package io.leaderelection.brokers;

import java.util.List;

import io.leaderelection.LeaderTask;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import org.springframework.cloud.stream.binding.BindingService;
import org.springframework.context.ApplicationContext;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatException;

@Tag("long")
class RabbitBindingTests extends StreamContract {

	@BeforeAll
	static void createOtherQueue() {
		RabbitBroker.shared().create("rabbit-audit");
	}

	@Test
	void aBindingThatFailedAtStartupRunsOnceItIsBound() throws Exception {
		ApplicationContext replica = start("a", (context) -> LeaderTask.restarting(task(context)),
				"spring.cloud.stream.binding-retry-interval=1", "first-bind-fails=true");
		assertThat(replica.getBean(BindingService.class).getConsumerBindings("orders-in-0")).singleElement()
			.isInstanceOf(BindingService.LateBinding.class);
		beginSlowMessage(replica);
		assertWaitsForTheMessage(replica, inBackground(roles(replica)::revoke));
	}

	@ParameterizedTest
	@CsvSource({ "spring.cloud.function.definition=orders;reactive, hands messages to other threads",
			"spring.cloud.stream.pollable-source=polled, polled-in-0 has no channel" })
	void aReactiveFunctionOrAPolledInputStopsStartup(String setting, String why) {
		assertThatException().isThrownBy(() -> start("a", (context) -> LeaderTask.of(registry(context)), setting))
			.withMessageContainingAll(why, "LeaderTask.allowingOverlap");
	}

	@Override
	Broker broker() {
		return RabbitBroker.shared();
	}

	@Override
	String binder() {
		return "rabbit";
	}

	@Override
	List<String> binderProperties() {
		return List.of("spring.cloud.stream.rabbit.default.consumer.queue-name-group-only=true",
				"spring.cloud.stream.rabbit.default.consumer.bind-queue=false",
				"spring.cloud.stream.rabbit.default.consumer.declare-exchange=false");
	}

	@Override
	void kill(ApplicationContext replica) throws Exception {
		send(replica, Journal.FATAL);
	}

}
