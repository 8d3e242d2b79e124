package io.leaderelection.brokers;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

import org.springframework.kafka.test.EmbeddedKafkaKraftBroker;

/**
 * A topic's consumer group has the topic's name.
 */
final class KafkaBroker extends Broker {

	static final KafkaBroker SHARED = new KafkaBroker();

	final Admin admin;

	private final String address = "127.0.0.1:" + this.relay.port();

	private final KafkaProducer<String, String> producer;

	private KafkaConsumer<String, String> rival;

	private KafkaBroker() {
		EmbeddedKafkaKraftBroker broker = new EmbeddedKafkaKraftBroker(1, 1);
		broker.brokerProperties(Map.of("offsets.topic.num.partitions", "1", "advertised.listeners",
				"EXTERNAL://" + this.address, "share.coordinator.state.topic.num.partitions", "1",
				"share.coordinator.state.topic.replication.factor", "1", "share.coordinator.state.topic.min.isr", "1",
				"group.share.min.heartbeat.interval.ms", "100", "group.share.heartbeat.interval.ms", "100",
				"transaction.state.log.replication.factor", "1", "transaction.state.log.min.isr", "1",
				"transaction.state.log.num.partitions", "1"))
			.brokerListProperty("unused")
			.afterPropertiesSet();
		this.relay.forwardTo(Integer.parseInt(broker.getBrokersAsString().replaceAll(".*:", "")));
		this.admin = Admin.create(client());
		this.producer = new KafkaProducer<>(client(), new StringSerializer(), new StringSerializer());
	}

	Map<String, Object> client() {
		return new HashMap<>(Map.of("bootstrap.servers", this.address, "reconnect.backoff.max.ms", "50",
				"retry.backoff.max.ms", "50", "retry.backoff.ms", "20"));
	}

	@Override
	List<String> properties() {
		// Another test's embedded broker leaves its address there, which would win.
		System.clearProperty("spring.kafka.bootstrap-servers");
		return List.of("spring.kafka.bootstrap-servers=" + this.address,
				"spring.kafka.consumer.auto-offset-reset=earliest", "spring.kafka.consumer.fetch-max-wait=50ms",
				"spring.kafka.properties.reconnect.backoff.max.ms=50", "spring.kafka.properties.retry.backoff.ms=20");
	}

	@Override
	void create(String queue) throws Exception {
		this.admin.createTopics(List.of(new NewTopic(queue, 1, (short) 1))).all().get();
	}

	@Override
	void send(String queue, String message) throws Exception {
		this.producer.send(new ProducerRecord<>(queue, message)).get();
	}

	/** A group that has a member refuses the commits of others. */
	@Override
	void failNextAcknowledgement(String queue) {
		Map<String, Object> settings = client();
		settings.putAll(Map.of("group.id", queue, "enable.auto.commit", "false", "fetch.max.wait.ms", "50"));
		this.rival = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer());
		this.rival.subscribe(List.of(queue));
		ComponentContract.await().until(() -> {
			this.rival.poll(Duration.ofMillis(20));
			return !this.rival.assignment().isEmpty();
		});
	}

	void removeRival() {
		if (this.rival != null) {
			this.rival.close();
			this.rival = null;
		}
	}

	@Override
	void awaitAcknowledged(String queue, int count) {
		ComponentContract.await().until(() -> committed(queue) == count);
	}

	long committed(String queue) throws Exception {
		return this.admin.listConsumerGroupOffsets(queue)
			.partitionsToOffsetAndMetadata()
			.get()
			.values()
			.stream()
			.mapToLong(OffsetAndMetadata::offset)
			.sum();
	}

}
