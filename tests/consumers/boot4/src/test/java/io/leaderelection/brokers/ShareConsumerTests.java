package io.leaderelection.brokers;

import java.util.List;
import java.util.Map;

import io.leaderelection.LeaderTask;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.consumer.ShareConsumer;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import org.springframework.context.ApplicationContext;
import org.springframework.context.Lifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.config.ShareKafkaListenerContainerFactory;
import org.springframework.kafka.core.DefaultShareConsumerFactory;
import org.springframework.kafka.core.ShareConsumerFactory;

/**
 * Kafka's share consumers, whose containers have no interceptors.
 */
@Tag("slow")
class ShareConsumerTests extends ComponentContract {

	@BeforeEach
	void createQueue() throws Exception {
		KafkaBroker.SHARED.create(this.queue);
		KafkaBroker.SHARED.admin
			.incrementalAlterConfigs(
					Map.of(new ConfigResource(ConfigResource.Type.GROUP, this.queue),
							List.of(new AlterConfigOp(new ConfigEntry("share.auto.offset.reset", "earliest"),
									AlterConfigOp.OpType.SET))))
			.all()
			.get();
	}

	@Test
	void theNextLeaderGetsTheRecordThatALossInterrupted() throws Exception {
		assertALossGivesBack(Journal.FRAGILE);
	}

	@Override
	Class<? extends Application> application() {
		return Listener.class;
	}

	@Override
	String autoConfigurations() {
		return "\\.KafkaAutoConfiguration";
	}

	@Override
	List<String> properties() {
		return KafkaBroker.SHARED.properties();
	}

	@Override
	boolean hasOwnHook() {
		return false;
	}

	@Override
	LeaderTask task(ApplicationContext replica) {
		return LeaderTask.ofListener("orders");
	}

	@Override
	Lifecycle consumer(ApplicationContext replica) {
		return replica.getBean(KafkaListenerEndpointRegistry.class).getListenerContainer("orders");
	}

	@Override
	void send(ApplicationContext replica, String message) throws Exception {
		KafkaBroker.SHARED.send(this.queue, message);
	}

	/** Its poll throws, and the container goes on saying that it runs. */
	@Override
	void kill(ApplicationContext replica) {
		ShareConsumer<?, ?> first = Listener.latest;
		await().until(() -> {
			first.wakeup();
			return Listener.latest != first;
		});
	}

	static class Listener extends Application {

		static volatile ShareConsumer<?, ?> latest;

		@KafkaListener(id = "orders", groupId = "${queue}", topics = "${queue}", containerFactory = "shares")
		void orders(String message) {
			handle(message);
		}

		@Bean
		static ShareKafkaListenerContainerFactory<String, String> shares() {
			Map<String, Object> settings = KafkaBroker.SHARED.client();
			settings.put("fetch.max.wait.ms", "50");
			var consumers = new DefaultShareConsumerFactory<String, String>(settings, StringDeserializer::new,
					StringDeserializer::new, true);
			consumers.addListener(new ShareConsumerFactory.Listener<>() {

				@Override
				public void consumerAdded(String id, ShareConsumer<String, String> consumer) {
					latest = consumer;
				}

			});
			return new ShareKafkaListenerContainerFactory<>(consumers);
		}

	}

}
