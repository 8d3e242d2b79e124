package io.leaderelection.brokers;

import java.util.List;
import java.util.Map;

import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.kafka.KafkaAutoConfiguration;
import org.springframework.context.ApplicationContext;
import org.springframework.context.Lifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.annotation.RetryableTopic;
import org.springframework.kafka.annotation.TopicPartition;
import org.springframework.kafka.config.ContainerCustomizer;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;
import org.springframework.kafka.test.EmbeddedKafkaKraftBroker;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

import io.leaderelection.LeaderTask;

import static org.assertj.core.api.Assertions.assertThat;

class KafkaTests extends ListenerContract {

	private static final EmbeddedKafkaKraftBroker broker = new EmbeddedKafkaKraftBroker(1, 1, "audit");

	private Class<? extends WithJournal> application = Application.class;

	@BeforeAll
	static void startBroker() {
		broker.brokerProperties(Map.of("offsets.topic.num.partitions", "1")).afterPropertiesSet();
	}

	@AfterAll
	static void stopBroker() {
		broker.destroy();
	}

	@BeforeEach
	void addTopic() {
		broker.addTopics(this.queue);
	}

	@Test
	void theContainersOfRetryTopicsGoWithTheirListener() {
		this.application = Retrying.class;
		ApplicationContext follower = start("a", (context) -> LeaderTask.ofListener("orders"),
				"leader-election.candidate=false");
		assertThat(registry(follower).getListenerContainers()).hasSize(3).noneMatch(Lifecycle::isRunning);
		ApplicationContext leader = start("b", (context) -> LeaderTask.ofListener("orders"));
		await().until(() -> registry(leader).getListenerContainers().stream().allMatch(Lifecycle::isRunning));
	}

	@Override
	Class<? extends WithJournal> application() {
		return this.application;
	}

	@Override
	List<String> properties() {
		return List.of("spring.kafka.bootstrap-servers=" + broker.getBrokersAsString(),
				"spring.kafka.consumer.auto-offset-reset=earliest", "spring.kafka.consumer.fetch-max-wait=50ms");
	}

	@Override
	@SuppressWarnings("unchecked")
	void send(ApplicationContext replica, String message) {
		replica.getBean(KafkaTemplate.class).send(this.queue, message).join();
	}

	@Override
	KafkaListenerEndpointRegistry registry(ApplicationContext replica) {
		return replica.getBean(KafkaListenerEndpointRegistry.class);
	}

	@Override
	Lifecycle container(ApplicationContext replica, String id) {
		return registry(replica).getListenerContainer(id);
	}

	@ImportAutoConfiguration(KafkaAutoConfiguration.class)
	static class Application extends WithJournal {

		// An assigned partition, so that the group does not keep the replicas apart.
		@KafkaListener(id = "orders", groupId = "${queue}", containerGroup = "all",
				topicPartitions = @TopicPartition(topic = "${queue}", partitions = "0"))
		void orders(String message) {
			handle(message);
		}

		@KafkaListener(id = "audit", topicPartitions = @TopicPartition(topic = "audit", partitions = "0"))
		void audit(String message) {
		}

		@Bean
		static ContainerCustomizer<Object, Object, ConcurrentMessageListenerContainer<Object, Object>> impatient() {
			return (container) -> container.getContainerProperties().setShutdownTimeout(100);
		}

	}

	@ImportAutoConfiguration(KafkaAutoConfiguration.class)
	static class Retrying extends WithJournal {

		@RetryableTopic(attempts = "2")
		@KafkaListener(id = "orders", topics = "${queue}")
		void orders(String message) {
		}

		@Bean
		static ThreadPoolTaskScheduler scheduler() {
			return new ThreadPoolTaskScheduler();
		}

	}

}
