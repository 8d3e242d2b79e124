package io.leaderelection.consumers.adapter;

import java.util.List;
import java.util.stream.Stream;

import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.context.Lifecycle;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.kafka.listener.ContainerGroup;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.retrytopic.DestinationTopic;
import org.springframework.kafka.retrytopic.DestinationTopicContainer;
import org.springframework.kafka.support.TopicPartitionOffset;

/**
 * Spring for Apache Kafka.
 */
final class KafkaFramework implements Framework {

	@Override
	public List<Adapter> adapters(Object component) {
		return (component instanceof MessageListenerContainer container) ? List.of(new KafkaAdapter(container))
				: List.of();
	}

	/** The containers of a listener's retry and dead-letter topics. */
	@Override
	public List<Lifecycle> othersWithId(String id, ListableBeanFactory beans) {
		return beans.getBeansOfType(KafkaListenerEndpointRegistry.class, false, false)
			.values()
			.stream()
			.flatMap((registry) -> registry.getListenerContainers().stream())
			.filter((each) -> each instanceof AbstractMessageListenerContainer && id.equals(each.getMainListenerId()))
			.filter((each) -> !isLeftStopped(id, each.getContainerProperties(), beans))
			.map(Lifecycle.class::cast)
			.toList();
	}

	// The container's auto-startup does not tell, since it may just be the listener's.
	private static boolean isLeftStopped(String id, ContainerProperties container, ListableBeanFactory beans) {
		return beans.getBeanProvider(DestinationTopicContainer.class)
			.stream()
			.flatMap((retries) -> topics(container).map((topic) -> retries.getDestinationTopicByName(id, topic)))
			.filter(DestinationTopic::isDltTopic)
			.flatMap((topic) -> Fields.<DestinationTopic.Properties>read(topic, DestinationTopic.class, "properties")
				.stream())
			.anyMatch((topic) -> Boolean.FALSE.equals(topic.autoStartDltHandler()));
	}

	private static Stream<String> topics(ContainerProperties container) {
		return Stream.concat(Stream.ofNullable(container.getTopics()).flatMap(Stream::of),
				Stream.ofNullable(container.getTopicPartitions())
					.flatMap(Stream::of)
					.map(TopicPartitionOffset::getTopic));
	}

	@Override
	public boolean starts(Object bean, Object component) {
		return bean instanceof ContainerGroup group && component instanceof MessageListenerContainer container
				&& group.contains(container);
	}

}
