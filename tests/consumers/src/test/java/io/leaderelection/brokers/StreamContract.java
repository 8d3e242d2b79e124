package io.leaderelection.brokers;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;

import org.springframework.beans.factory.annotation.Value;
import org.springframework.cloud.stream.binding.InputBindingLifecycle;
import org.springframework.cloud.stream.config.ListenerContainerCustomizer;
import org.springframework.context.ApplicationContext;
import org.springframework.context.Lifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;

/**
 * Spring Cloud Stream's bindings.
 */
abstract class StreamContract extends ListenerContract {

	abstract String binder();

	abstract List<String> binderProperties();

	@Test
	void theBinderDoesNotRetryAfterALoss() throws Exception {
		assertALossGivesBack(Journal.FRAGILE, "spring.cloud.stream.default.consumer.max-attempts=3");
	}

	@Override
	String id(String listener) {
		return listener + "-in-0";
	}

	@Override
	Class<? extends Application> application() {
		return Functions.class;
	}

	@Override
	String autoConfigurations() {
		return "cloud\\.(stream|function)|\\.(Integration|Jackson|TaskScheduling)AutoConfiguration";
	}

	@Override
	List<String> properties() {
		List<String> properties = new ArrayList<>(super.properties());
		properties.addAll(binderProperties());
		properties.addAll(List.of("spring.cloud.function.definition=orders;audit;spare",
				"spring.cloud.stream.default-binder=" + binder(),
				"spring.cloud.stream.bindings.spare-in-0.consumer.auto-startup=false",
				// It drops a message at its first failure.
				"spring.cloud.stream.default.consumer.max-attempts=1"));
		Map.of("orders", this.queue, "audit", binder() + "-audit", "spare", binder() + "-spare")
			.forEach((listener, queue) -> List.of("destination", "group")
				.forEach((key) -> properties
					.add("spring.cloud.stream.bindings." + id(listener) + "." + key + "=" + queue)));
		return properties;
	}

	@Override
	Lifecycle registry(ApplicationContext replica) {
		return replica.getBean(InputBindingLifecycle.class);
	}

	@Override
	Lifecycle container(ApplicationContext replica, String listener) {
		return replica.getBean(Functions.class).containers
			.get(listener.equals("orders") ? this.queue : binder() + "-" + listener);
	}

	static class Functions extends Application {

		/** The latest that the binder has made, by group. */
		final Map<String, Lifecycle> containers = new ConcurrentHashMap<>();

		@Bean
		Consumer<String> orders() {
			return this::handle;
		}

		@Bean
		Consumer<String> audit() {
			return (message) -> {
			};
		}

		@Bean
		Consumer<String> spare() {
			return (message) -> {
			};
		}

		@Bean
		Consumer<Flux<String>> reactive() {
			return (messages) -> messages.subscribe(this::handle);
		}

		@Bean
		@SuppressWarnings({ "unchecked", "rawtypes" })
		ListenerContainerCustomizer customizer(Journal journal,
				@Value("${first-bind-fails:false}") boolean firstFails) {
			AtomicBoolean fails = new AtomicBoolean(firstFails);
			return (container, destination, group) -> {
				if (group.startsWith("orders") && fails.getAndSet(false)) {
					throw new RuntimeException("pretended");
				}
				if (container instanceof AbstractMessageListenerContainer kafka) {
					KafkaTests.customize(kafka, journal, IMPATIENT);
				}
				else {
					RabbitContract.customize(
							(org.springframework.amqp.rabbit.listener.AbstractMessageListenerContainer) container,
							journal);
				}
				this.containers.put(group, (Lifecycle) container);
			};
		}

	}

}
