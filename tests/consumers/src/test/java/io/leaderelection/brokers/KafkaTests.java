package io.leaderelection.brokers;

import java.util.List;
import java.util.concurrent.CompletableFuture;

import io.leaderelection.LeaderOnly;
import io.leaderelection.LeaderTask;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationContext;
import org.springframework.context.Lifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.annotation.RetryableTopic;
import org.springframework.kafka.annotation.TopicPartition;
import org.springframework.kafka.config.ContainerCustomizer;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;
import org.springframework.util.backoff.FixedBackOff;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatException;

@Tag("slow")
class KafkaTests extends ListenerContract {

	private Class<? extends Application> application = Listeners.class;

	@BeforeAll
	static void createOtherQueue() throws Exception {
		KafkaBroker.SHARED.create("audit");
	}

	@Test
	@ExtendWith(OutputCaptureExtension.class)
	void aHandoverEndsIfTheLastCommitThrows(CapturedOutput output) throws Exception {
		ApplicationContext replica = start("a", this::task, "patience=60000");
		beginSlowMessage(replica);
		broker().failNextAcknowledgement(this.queue);
		assertWaitsForTheMessage(replica, inBackground(roles(replica)::revoke));
		assertThat(output).contains("CommitFailedException");
	}

	@Test
	void aHandoverWaitsForFetchedRecordsAndTheirCommit() throws Exception {
		ApplicationContext replica = start("a", this::task, "patience=60000");
		beginSlowMessageBefore(replica, "1", "2");
		assertWaitsForTheMessage(replica, inBackground(roles(replica)::revoke));
		assertThat(broker().committed(this.queue)).isEqualTo(3);
		assertThat(this.journal.terms).hasSize(3).allMatch((term) -> term.isPresent());
	}

	@Test
	void aRecordSentBetweenTwoLeadersIsNotSkippedThoughNoneCameBefore() throws Exception {
		String latest = "spring.kafka.consumer.auto-offset-reset=latest";
		broker().send(this.queue, "old");
		ApplicationContext replica = start("a", this::task, latest);
		broker().awaitAcknowledged(this.queue, 1);
		roles(replica).revoke();
		send(replica, "1");
		start("b", this::task, latest);
		awaitBegun("b 1");
		assertThat(this.journal.begun).containsExactly("b 1");
	}

	@Test
	void aListenerWithoutAGroupStopsStartup() {
		this.application = Ungrouped.class;
		assertThatException().isThrownBy(() -> start("a", this::task)).withMessageContaining("Give it a groupId");
	}

	@Test
	void aListenerMayCallItsOwnGuardedMethodOnlyIfATaskRunsIt() throws Exception {
		this.application = OwnCall.class;
		assertThatException().isThrownBy(() -> startWith("a", (context) -> {
		})).havingRootCause().withMessageContainingAll("would run on a follower", "LeaderTask.ofListener");
		send(start("b", this::task), "1");
		awaitBegun("b 1");
	}

	@Test
	void aBatchIsWaitedForToo() throws Exception {
		this.application = Batches.class;
		ApplicationContext replica = start("a", this::task);
		beginSlowMessage(replica);
		assertWaitsForTheMessage(replica, inBackground(roles(replica)::revoke));
		assertThat(this.journal.ownHookCalls).hasValue(1);
	}

	@ParameterizedTest
	@CsvSource({ "false, #{null}, 3", "true, false, 2", "false, false, 2" })
	void retryTopicsGoWithTheirListenerButDeadLettersCanBeLeft(boolean listener, String deadLetters, int running)
			throws Exception {
		this.application = Retrying.class;
		ApplicationContext replica = start("a", this::task, "listener=" + listener, "dead-letters=" + deadLetters);
		send(replica, "1");
		// Its retry comes a second later, long after the last container has started.
		await().until(() -> this.journal.begun.size() == 2 && running(replica).size() >= running);
		assertThat(running(replica)).hasSize(running);
		roles(replica).revoke();
		assertThat(running(replica)).isEmpty();
	}

	private List<String> running(ApplicationContext replica) {
		return registry(replica).getListenerContainers()
			.stream()
			.filter(Lifecycle::isRunning)
			.map(MessageListenerContainer::getListenerId)
			.toList();
	}

	@Test
	void aListenerThatReturnsAFutureMustAllowItsOverlap() throws Exception {
		this.application = Async.class;
		assertThatException().isThrownBy(() -> start("a", this::task))
			.withMessageContaining("the leader task consumer, because its listener returns before");
		send(start("b", (context) -> LeaderTask.allowingOverlap(task(context))), "1");
		awaitBegun("b 1");
	}

	@ParameterizedTest
	@ValueSource(strings = { "spring.kafka.consumer.enable-auto-commit=true", "spring.kafka.listener.ack-mode=record" })
	void aLossGivesBackTheMessageUnder(String setting) throws Exception {
		assertALossGivesBack(Journal.SLOW, setting);
	}

	@ParameterizedTest
	@ValueSource(strings = { Journal.FRAGILE, Journal.SLOW })
	void aLossGivesBackABatch(String message) throws Exception {
		this.application = Batches.class;
		assertALossGivesBack(message);
	}

	@Override
	KafkaBroker broker() {
		return KafkaBroker.SHARED;
	}

	@Override
	Class<? extends Application> application() {
		return this.application;
	}

	@Override
	String autoConfigurations() {
		return "\\.KafkaAutoConfiguration";
	}

	@Override
	void kill(ApplicationContext replica) throws Exception {
		send(replica, Journal.FATAL);
	}

	@Override
	KafkaListenerEndpointRegistry registry(ApplicationContext replica) {
		return replica.getBean(KafkaListenerEndpointRegistry.class);
	}

	@Override
	Lifecycle container(ApplicationContext replica, String listener) {
		return registry(replica).getListenerContainer(listener);
	}

	static void customize(AbstractMessageListenerContainer<Object, Object> container, Journal journal, long patience) {
		container.getContainerProperties().setShutdownTimeout(patience);
		// It skips a record at its first failure.
		container.setCommonErrorHandler(new DefaultErrorHandler(new FixedBackOff(0, 0)));
		container.setRecordInterceptor((record, consumer) -> {
			journal.ownHookCalls.incrementAndGet();
			return record;
		});
		container.setBatchInterceptor((records, consumer) -> {
			journal.ownHookCalls.incrementAndGet();
			return records;
		});
	}

	abstract static class Customized extends Application {

		@Bean
		static ContainerCustomizer<Object, Object, ConcurrentMessageListenerContainer<Object, Object>> customizer(
				Journal journal, @Value("${patience:" + IMPATIENT + "}") long patience) {
			return (container) -> customize(container, journal, patience);
		}

	}

	static class Listeners extends Customized {

		// An assigned partition, so that the group does not keep the replicas apart.
		@KafkaListener(id = "orders", groupId = "${queue}", containerGroup = "all",
				topicPartitions = @TopicPartition(topic = "${queue}", partitions = "0"))
		void orders(String message) {
			handle(message);
		}

		@KafkaListener(id = "audit", topicPartitions = @TopicPartition(topic = "audit", partitions = "0"))
		@KafkaListener(id = "spare", topics = "audit", autoStartup = "false")
		void audit(String message) {
		}

	}

	static class Batches extends Customized {

		@KafkaListener(id = "orders", groupId = "${queue}", topics = "${queue}", batch = "true")
		void orders(List<String> messages) {
			messages.forEach(this::handle);
		}

	}

	static class Ungrouped extends Application {

		@KafkaListener(id = "orders", idIsGroup = false,
				topicPartitions = @TopicPartition(topic = "${queue}", partitions = "0"))
		void orders(String message) {
		}

	}

	static class OwnCall extends Application {

		@KafkaListener(id = "${listener:orders}", groupId = "${queue}", topics = "${queue}")
		void orders(String message) {
			book(message);
		}

		@LeaderOnly
		void book(String message) {
			handle(message);
		}

	}

	static class Async extends Application {

		@KafkaListener(id = "orders", topics = "${queue}")
		CompletableFuture<Void> orders(String message) {
			return CompletableFuture.runAsync(() -> handle(message));
		}

	}

	static class Retrying extends Application {

		@RetryableTopic(attempts = "2", autoStartDltHandler = "${dead-letters}")
		@KafkaListener(id = "orders", groupId = "${queue}", topics = "${queue}", autoStartup = "${listener}")
		void orders(String message) {
			handle(message);
			throw new IllegalStateException("pretended");
		}

		@Bean
		static ThreadPoolTaskScheduler scheduler() {
			return new ThreadPoolTaskScheduler();
		}

	}

}
