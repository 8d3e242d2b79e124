package io.leaderelection.frameworks;

import java.util.function.Consumer;
import java.util.function.Function;

import io.leaderelection.LeaderOnly;
import io.leaderelection.NotLeaderException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import org.springframework.context.annotation.Bean;
import org.springframework.context.event.EventListener;
import org.springframework.modulith.events.ApplicationModuleListener;
import org.springframework.transaction.event.TransactionalEventListener;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

class LostMessageTests {

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			Orders    | accept()   | LeaderTask.ofListener("lostMessageTests.Orders-in-0")
			Pricing   | apply()    | LeaderTask.ofListener("lostMessageTests.Pricing-in-0")
			""")
	void aGuardedFunctionStopsStartupAndNamesTheTool(String type, String method, String tool) {
		assertThatThrownBy(() -> new Replica(Class.forName(getClass().getName() + "$" + type))).rootCause()
			.hasMessageContainingAll(method, tool);
	}

	@Test
	void aStoredEventFailsOnAFollowerSoThatItStaysIncomplete() {
		try (Replica replica = new Replica(Inventory.class, Mailer.class)) {
			replica.election().revoke();
			assertThatThrownBy(() -> replica.bean(Inventory.class).reserve("order"))
				.isInstanceOf(NotLeaderException.class);
			assertThatThrownBy(() -> replica.bean(Mailer.class).onCommit("order"))
				.isInstanceOf(NotLeaderException.class);
			replica.bean(Mailer.class).notStored("order");
		}
	}

	@Test
	void aGuardedBeanMethodForAConsumerIsLedToItsBinding() {
		assertThatThrownBy(() -> new Replica(Functions.class)).rootCause()
			.hasMessageContaining("LeaderTask.ofListener(\"orders-in-0\")")
			.hasMessageNotContaining("Put @LeaderOnly");
	}

	@LeaderOnly
	static class Orders implements Consumer<String> {

		@Override
		public void accept(String order) {
		}

		void audit() {
		}

	}

	static class Pricing implements Function<String, String> {

		@Override
		@LeaderOnly
		public String apply(String order) {
			return order;
		}

	}

	static class Inventory {

		@LeaderOnly
		@ApplicationModuleListener
		void reserve(String order) {
		}

	}

	@LeaderOnly
	static class Mailer {

		@TransactionalEventListener
		void onCommit(String order) {
		}

		@EventListener
		void notStored(String order) {
		}

	}

	static class Functions {

		@Bean
		@LeaderOnly
		Consumer<String> orders() {
			return (order) -> {
			};
		}

	}

}
