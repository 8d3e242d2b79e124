package bystander;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Stream;

import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.support.converter.MessagingMessageConverter;
import org.springframework.messaging.support.MessageBuilder;
import org.springframework.stereotype.Component;

/**
 * A listener, and the headers of a record, whose form depends on which Jackson is there.
 */
@Component
record Kafka(KafkaListenerEndpointRegistry listeners) implements Bystander.Witness {

	@KafkaListener(id = "orders", topics = "orders")
	void onOrder(String order) {
	}

	@Override
	public Stream<String> facts() {
		var message = MessageBuilder.withPayload("order").setHeader("items", List.of(1, 2)).build();
		return Stream.of("listener runs " + this.listeners.getListenerContainer("orders").isRunning(),
				"headers " + Stream.of(new MessagingMessageConverter().fromMessage(message, "orders").headers().toArray())
					.map((header) -> header.key() + "=" + new String(header.value(), StandardCharsets.UTF_8))
					.toList());
	}

}
