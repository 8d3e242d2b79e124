package io.leaderelection.brokers;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.IntConsumer;

import io.leaderelection.LeaderOnly;
import io.leaderelection.NotLeaderException;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.TextMessage;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.amqp.rabbit.listener.api.RabbitListenerErrorHandler;
import org.springframework.amqp.rabbit.retry.MessageRecoverer;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.jms.config.DefaultJmsListenerContainerFactory;
import org.springframework.jms.config.SimpleJmsListenerContainerFactory;
import org.springframework.jms.listener.DefaultMessageListenerContainer;
import org.springframework.jms.listener.SessionAwareMessageListener;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.annotation.RetryableTopic;
import org.springframework.kafka.annotation.TopicPartition;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.event.ContainerStoppedEvent;
import org.springframework.kafka.listener.AfterRollbackProcessor;
import org.springframework.kafka.listener.CommonErrorHandler;
import org.springframework.kafka.listener.DefaultAfterRollbackProcessor;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.kafka.listener.KafkaListenerErrorHandler;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.listener.adapter.RecordFilterStrategy;
import org.springframework.kafka.retrytopic.DltStrategy;
import org.springframework.messaging.support.ErrorMessage;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;
import org.springframework.util.StringUtils;
import org.springframework.util.backoff.FixedBackOff;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * A listener on every replica calls a guarded service. A follower must not acknowledge.
 */
class RefusedMessageTests {

	private static final String GIVEN_UP = "a refused message was given up";

	abstract static class Contract extends Replicas {

		/** As many as any retry here makes. */
		int refusals = 3;

		private Class<? extends Application> application;

		abstract Broker broker();

		@Override
		List<String> properties() {
			return broker().properties();
		}

		@Override
		Class<? extends Application> application() {
			return this.application;
		}

		ConfigurableApplicationContext startListener(Class<? extends Application> application, String... properties)
				throws Exception {
			this.application = application;
			broker().create(this.queue);
			return startWith("a", (context) -> context.registerBean(Ledger.class), properties);
		}

		/** A message that fails by itself is still given up. */
		void assertOutlastsRefusals(Class<? extends Listener> application, String... properties) throws Exception {
			ConfigurableApplicationContext replica = startListener(application, properties);
			Listener listener = replica.getBean(Listener.class);
			listener.afterStartup(replica, this.queue);
			listener.whenRefused = (count) -> {
				if (count == this.refusals) {
					roles(replica).grant();
				}
			};
			roles(replica).revoke();
			broker().send(this.queue, Journal.BAD);
			awaitBegun("a bad");
			broker().send(this.queue, "order");
			await().until(() -> replica.getBean(Ledger.class).entries(), List.of("order")::equals);
			assertThat(listener.refused).hasValue(this.refusals);
			assertThat(this.journal.begun).doesNotContain(GIVEN_UP);
		}

		void assertABindingOutlastsRefusals(String binder, int attempts, String... more) throws Exception {
			String binding = "spring.cloud.stream.bindings.orders-in-0.";
			assertOutlastsRefusals(Bound.class,
					StringUtils.concatenateStringArrays(more, new String[] { "spring.cloud.function.definition=orders",
							"spring.cloud.stream.default-binder=" + binder, binding + "destination=" + this.queue,
							binding + "group=" + this.queue, binding + "error-handler-definition=deadLetters",
							binding + "consumer.max-attempts=" + attempts,
							binding + "consumer.back-off-initial-interval=1" }));
		}

		String withStream(String others) {
			return (this.application == Bound.class)
					? "cloud\\.(stream|function)|\\.(Integration|Jackson|TaskScheduling)AutoConfiguration" : others;
		}

	}

	@Nested
	class Kafka extends Contract {

		@Test
		void aRefusedRecordOutlastsTheTenAttemptsOfAContainer() throws Exception {
			this.refusals = 10;
			assertOutlastsRefusals(KafkaOrders.class);
		}

		@ParameterizedTest
		@ValueSource(strings = { "handler=true", "handler=true batch=true", "handler=true seeks=false",
				"listener-handler=swallowing", "spring.kafka.producer.transaction-id-prefix=${queue}" })
		void aRefusedRecordIsDeliveredAgain(String settings) throws Exception {
			assertOutlastsRefusals(KafkaOrders.class, settings.split(" "));
		}

		@ParameterizedTest
		@ValueSource(strings = { "at-once=true", "at-once=false", "batch=true", "batch=true at-once=true",
				"filter=none spring.kafka.listener.async-acks=true" })
		void soIsThatOfAListenerThatReturnsAFuture(String settings) throws Exception {
			this.refusals = 1;
			assertOutlastsRefusals(AsyncKafkaOrders.class, settings.split(" "));
		}

		@Test
		void aFutureBehindAFilterKeepsItsRecordOrStopsStartup() throws Throwable {
			assertKeptOnlyBySpringKafka4(AsyncKafkaOrders.class, "filter=none");
		}

		@Test
		void soDoesOneWithRetryTopics() throws Throwable {
			assertKeptOnlyBySpringKafka4(RetriedKafkaOrders.class);
		}

		private void assertKeptOnlyBySpringKafka4(Class<? extends Listener> application, String... properties)
				throws Throwable {
			this.refusals = 1;
			ThrowingCallable story = () -> assertOutlastsRefusals(application, properties);
			if (SpringBootVersion.getVersion().startsWith("3.")) {
				assertThatThrownBy(story).rootCause()
					.hasMessageContaining(application.getName())
					.hasMessageContaining("would lose a refused record, since it is acknowledged before");
			}
			else {
				story.call();
			}
		}

		@Test
		void aFutureWithAssignedPartitionsStopsStartup() {
			assertThatThrownBy(() -> startListener(AssignedKafkaOrders.class)).rootCause()
				.hasMessageContaining("would lose a refused record, since its partitions are assigned");
		}

		@Test
		void butNotIfItUsesNoGuardedBean() throws Exception {
			ConfigurableApplicationContext replica = startListener(Bystander.class);
			roles(replica).revoke();
			broker().send(this.queue, "order");
			awaitBegun("a order");
		}

		@Test
		void aListenerThatIsStoppedWhileItFetchesAgainStaysStopped() throws Exception {
			ConfigurableApplicationContext replica = startListener(AsyncKafkaOrders.class);
			KafkaListenerEndpointRegistry registry = replica.getBean(KafkaListenerEndpointRegistry.class);
			// Spring waits this out if the consumer is already closing.
			registry.getListenerContainers()
				.forEach((each) -> each.getContainerProperties().setShutdownTimeout(IMPATIENT));
			CompletableFuture<Thread> restarting = new CompletableFuture<>();
			replica.addApplicationListener((event) -> {
				if (event instanceof ContainerStoppedEvent && Thread.currentThread().getName().contains("redelivery")
						&& restarting.complete(Thread.currentThread())) {
					registry.stop();
				}
			});
			replica.getBean(Listener.class).whenRefused = (count) -> roles(replica).grant();
			roles(replica).revoke();
			broker().send(this.queue, "order");
			restarting.get().join();
			assertThat(registry.getListenerContainers()).singleElement()
				.returns(false, MessageListenerContainer::isRunning)
				.returns(false, MessageListenerContainer::isChildRunning);
		}

		@Test
		void soIsThatOfAListenerThatComesAfterStartup() throws Exception {
			this.refusals = 2;
			assertOutlastsRefusals(LateKafkaOrders.class);
		}

		@ParameterizedTest
		@ValueSource(ints = { 1, 2 })
		void soIsThatOfABinding(int attempts) throws Exception {
			assertABindingOutlastsRefusals("kafka", attempts);
		}

		@Override
		Broker broker() {
			return KafkaBroker.SHARED;
		}

		@Override
		String autoConfigurations() {
			return withStream("KafkaAutoConfiguration");
		}

	}

	@Nested
	class Jms extends Contract {

		@ParameterizedTest
		@ValueSource(strings = { "jmsListenerContainerFactory", "handMade", "simple" })
		void aRefusedMessageIsDeliveredAgain(String factory) throws Exception {
			assertOutlastsRefusals(JmsOrders.class, "factory=" + factory);
		}

		@Test
		void soIsThatOfAContainerThatComesAfterStartup() throws Exception {
			assertOutlastsRefusals(LateJmsOrders.class);
		}

		@Override
		Broker broker() {
			return ArtemisBroker.SHARED;
		}

		@Override
		String autoConfigurations() {
			return "(Jms|Artemis)AutoConfiguration";
		}

	}

	@Nested
	class Rabbit extends Contract {

		@ParameterizedTest
		@ValueSource(strings = { "default=true", "listener-handler=swallowing",
				"spring.rabbitmq.listener.simple.retry.enabled=true",
				"spring.rabbitmq.listener.simple.acknowledge-mode=none" })
		void aRefusedMessageIsDeliveredAgain(String setting) throws Exception {
			assertOutlastsRefusals(RabbitOrders.class, setting,
					"spring.rabbitmq.listener.simple.default-requeue-rejected=false",
					"spring.rabbitmq.listener.simple.retry.initial-interval=1ms");
		}

		@ParameterizedTest
		@ValueSource(ints = { 1, 2 })
		void soIsThatOfABinding(int attempts) throws Exception {
			String consumer = "spring.cloud.stream.rabbit.default.consumer.";
			assertABindingOutlastsRefusals("rabbit", attempts, consumer + "queue-name-group-only=true",
					consumer + "bind-queue=false", consumer + "declare-exchange=false");
		}

		@Test
		void soIsThatOfAListenerThatReturnsAFuture() throws Exception {
			assertOutlastsRefusals(AsyncRabbitOrders.class,
					"spring.rabbitmq.listener.simple.default-requeue-rejected=false");
		}

		@Override
		Broker broker() {
			return RabbitBroker.shared();
		}

		@Override
		String autoConfigurations() {
			return withStream("RabbitAutoConfiguration");
		}

	}

	static class Ledger {

		private final List<String> entries = new CopyOnWriteArrayList<>();

		@LeaderOnly
		void add(String entry) {
			this.entries.add(entry);
		}

		List<String> entries() {
			return this.entries;
		}

	}

	abstract static class Listener extends Application {

		final AtomicInteger refused = new AtomicInteger();

		volatile IntConsumer whenRefused;

		@Autowired
		private Ledger ledger;

		@Autowired
		private Journal journal;

		void afterStartup(ConfigurableApplicationContext replica, String queue) {
		}

		void giveUp(Throwable failure) {
			if (NestedExceptionUtils.getMostSpecificCause(failure) instanceof NotLeaderException) {
				this.journal.begun.add(GIVEN_UP);
			}
		}

		void record(String order) {
			if (order.equals(Journal.BAD)) {
				handle(order);
			}
			try {
				this.ledger.add(order);
			}
			catch (NotLeaderException ex) {
				this.whenRefused.accept(this.refused.incrementAndGet());
				throw ex;
			}
		}

	}

	static class KafkaOrders extends Listener {

		@KafkaListener(topics = "${queue}", groupId = "${queue}", batch = "${batch:false}",
				errorHandler = "${listener-handler:}")
		void take(List<String> orders) {
			orders.forEach(this::record);
		}

		@Bean
		@ConditionalOnProperty("handler")
		CommonErrorHandler handler(@Value("${seeks:true}") boolean seeks) {
			DefaultErrorHandler handler = new DefaultErrorHandler((record, failure) -> giveUp(failure),
					new FixedBackOff(0, 0));
			handler.setSeekAfterError(seeks);
			return handler;
		}

		@Bean
		AfterRollbackProcessor<Object, Object> afterRollback() {
			return new DefaultAfterRollbackProcessor<>((record, failure) -> giveUp(failure), new FixedBackOff(0, 0));
		}

		@Bean
		static KafkaListenerErrorHandler swallowing() {
			return (message, failure) -> null;
		}

	}

	static class AsyncKafkaOrders extends Listener {

		@Value("${at-once:false}")
		private boolean atOnce;

		@KafkaListener(topics = "${queue}", groupId = "${queue}", batch = "${batch:false}", filter = "${filter:}")
		CompletableFuture<Void> take(List<String> orders) {
			if (this.atOnce && !orders.contains(Journal.BAD)) {
				orders.forEach(this::record);
				return CompletableFuture.completedFuture(null);
			}
			return CompletableFuture.runAsync(() -> orders.forEach(this::record));
		}

		@Bean
		@ConditionalOnProperty("filter")
		static RecordFilterStrategy<Object, Object> none() {
			return (record) -> false;
		}

	}

	static class RetriedKafkaOrders extends Listener {

		@RetryableTopic(attempts = "1", dltStrategy = DltStrategy.NO_DLT)
		@KafkaListener(topics = "${queue}", groupId = "${queue}")
		CompletableFuture<Void> take(String order) {
			return CompletableFuture.runAsync(() -> record(order));
		}

		@Bean
		static TaskScheduler scheduler() {
			return new ThreadPoolTaskScheduler();
		}

	}

	static class AssignedKafkaOrders extends Listener {

		@KafkaListener(groupId = "${queue}", topicPartitions = @TopicPartition(topic = "${queue}", partitions = "0"))
		CompletableFuture<Void> take(String order) {
			return CompletableFuture.runAsync(() -> record(order));
		}

	}

	static class Bystander extends Application {

		@KafkaListener(groupId = "${queue}", topicPartitions = @TopicPartition(topic = "${queue}", partitions = "0"))
		CompletableFuture<Void> take(String order) {
			return CompletableFuture.runAsync(() -> handle(order));
		}

	}

	static class LateKafkaOrders extends Listener {

		@Override
		void afterStartup(ConfigurableApplicationContext replica, String queue) {
			replica.getAutowireCapableBeanFactory().initializeBean(new Late(), "late");
		}

		@Bean
		CommonErrorHandler handler() {
			return new DefaultErrorHandler((record, failure) -> giveUp(failure), new FixedBackOff(0, 0));
		}

		class Late {

			@KafkaListener(topics = "${queue}", groupId = "${queue}")
			void take(String order) {
				record(order);
			}

		}

	}

	static class LateJmsOrders extends Listener {

		@Override
		void afterStartup(ConfigurableApplicationContext replica, String queue) {
			DefaultMessageListenerContainer container = new DefaultMessageListenerContainer();
			container.setConnectionFactory(replica.getBean(ConnectionFactory.class));
			container.setDestinationName(queue);
			container.setReceiveTimeout(50);
			container.setMessageListener(
					(SessionAwareMessageListener<TextMessage>) (order, session) -> record(order.getText()));
			((GenericApplicationContext) replica).registerBean(DefaultMessageListenerContainer.class, () -> container);
			replica.getBean(DefaultMessageListenerContainer.class).start();
		}

	}

	static class AsyncRabbitOrders extends Listener {

		@RabbitListener(queues = "${queue}")
		CompletableFuture<Void> take(String order) {
			return CompletableFuture.runAsync(() -> record(order));
		}

	}

	static class JmsOrders extends Listener {

		@JmsListener(destination = "${queue}", containerFactory = "${factory}")
		void take(String order) {
			record(order);
		}

		@Bean
		static DefaultJmsListenerContainerFactory handMade(ConnectionFactory connections) {
			DefaultJmsListenerContainerFactory factory = new DefaultJmsListenerContainerFactory();
			factory.setConnectionFactory(connections);
			factory.setReceiveTimeout(50L);
			return factory;
		}

		@Bean
		static SimpleJmsListenerContainerFactory simple(ConnectionFactory connections) {
			SimpleJmsListenerContainerFactory factory = new SimpleJmsListenerContainerFactory();
			factory.setConnectionFactory(connections);
			return factory;
		}

	}

	static class RabbitOrders extends Listener {

		@RabbitListener(queues = "${queue}", errorHandler = "${listener-handler:}")
		void take(String order) {
			record(order);
		}

		@Bean
		MessageRecoverer recoverer() {
			return (message, failure) -> giveUp(failure);
		}

		@Bean
		static RabbitListenerErrorHandler swallowing() {
			return (raw, channel, message, failure) -> null;
		}

	}

	static class Bound extends Listener {

		@Bean
		Consumer<String> orders() {
			return this::record;
		}

		@Bean
		Consumer<ErrorMessage> deadLetters() {
			return (error) -> giveUp(error.getPayload());
		}

	}

}
