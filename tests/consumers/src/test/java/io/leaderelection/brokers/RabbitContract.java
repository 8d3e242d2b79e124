package io.leaderelection.brokers;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

import io.leaderelection.LeaderTask;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

import org.springframework.amqp.AmqpRejectAndDontRequeueException;
import org.springframework.amqp.rabbit.annotation.Queue;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.amqp.rabbit.config.ContainerCustomizer;
import org.springframework.amqp.rabbit.listener.AbstractMessageListenerContainer;
import org.springframework.amqp.rabbit.listener.DirectMessageListenerContainer;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry;
import org.springframework.amqp.rabbit.listener.SimpleMessageListenerContainer;
import org.springframework.amqp.rabbit.retry.MessageRecoverer;
import org.springframework.context.ApplicationContext;
import org.springframework.context.Lifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;
import org.springframework.transaction.support.DefaultTransactionStatus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatException;

/**
 * Both kinds of container, with {@code force-stop} on.
 */
abstract class RabbitContract extends ListenerContract {

	private Class<? extends Application> application = Listeners.class;

	abstract String type();

	@BeforeAll
	static void createOtherQueue() {
		RabbitBroker.shared().create("audit");
	}

	@Test
	void aHandoverWaitsForTheCommitOfTheContainersTransaction() throws Exception {
		ApplicationContext replica = start("a", this::task);
		roles(replica).revoke();
		((AbstractMessageListenerContainer) consumer(replica)).setTransactionManager(new SlowCommits(this.journal));
		roles(replica).grant();
		send(replica, "1");
		awaitBegun("a 1", "database slow");
		assertWaitsForTheMessage(replica, inBackground(roles(replica)::revoke));
	}

	@Test
	void aListenerThatReturnsAFutureMustAllowItsOverlap() throws Exception {
		this.application = Async.class;
		assertThatException().isThrownBy(() -> start("a", this::task))
			.withMessageContaining("the leader task consumer, because its listener returns before");
		send(start("b", (context) -> LeaderTask.allowingOverlap(task(context))), "1");
		awaitBegun("b 1");
	}

	@Test
	void aLossGivesBackTheMessageThoughNoneIsToBeAcknowledged() throws Exception {
		assertALossGivesBack(Journal.FRAGILE, setting("acknowledge-mode=none"));
	}

	@Test
	void aLossIsNeitherRetriedNorRecovered() throws Exception {
		this.application = Recovering.class;
		assertALossGivesBack(Journal.FRAGILE, setting("retry.enabled=true"), setting("retry.initial-interval=10ms"));
	}

	@Test
	void aHandoverLeavesTheBacklogToTheNextLeader() throws Exception {
		this.application = Recovering.class;
		ApplicationContext replica = start("a", this::task);
		beginSlowMessageBefore(replica, "1", "2");
		CompletableFuture<Void> handover = inBackground(roles(replica)::revoke);
		await().atMost(Duration.ofSeconds(3)).until(() -> !consumer(replica).isRunning());
		assertWaitsForTheMessage(replica, handover);
		start("b", this::task);
		awaitBegun("b 1", "b 2");
		assertThat(this.journal.begun).containsExactlyInAnyOrder("a slow", "b 1", "b 2");
	}

	@Test
	void handoversLoseAndRepeatNothing() throws Exception {
		assertHandoversLoseAndRepeatNothing();
	}

	@Test
	void aQueueThatGoesWithItsConsumerStopsStartup() {
		this.application = Anonymous.class;
		assertThatException().isThrownBy(() -> start("a", this::task))
			.withMessageContaining("does not outlive its consumer");
	}

	private String setting(String setting) {
		return "spring.rabbitmq.listener." + type() + "." + setting;
	}

	@Override
	Broker broker() {
		return RabbitBroker.shared();
	}

	@Override
	Class<? extends Application> application() {
		return this.application;
	}

	@Override
	String autoConfigurations() {
		return "\\.RabbitAutoConfiguration";
	}

	@Override
	List<String> properties() {
		List<String> properties = new ArrayList<>(super.properties());
		properties.add("spring.rabbitmq.listener.type=" + type());
		properties.add("spring.rabbitmq.listener." + type() + ".force-stop=true");
		// It drops a message at its first failure.
		properties.add("spring.rabbitmq.listener." + type() + ".default-requeue-rejected=false");
		return properties;
	}

	@Override
	RabbitListenerEndpointRegistry registry(ApplicationContext replica) {
		return replica.getBean(RabbitListenerEndpointRegistry.class);
	}

	@Override
	Lifecycle container(ApplicationContext replica, String listener) {
		return registry(replica).getListenerContainer(listener);
	}

	static void customize(AbstractMessageListenerContainer container, Journal journal) {
		container.setShutdownTimeout(IMPATIENT);
		container.setErrorHandler((failure) -> {
			throw new AmqpRejectAndDontRequeueException(failure);
		});
		container.setRecoveryInterval(50);
		container.setFailedDeclarationRetryInterval(50);
		container.setAdviceChain(Application.ownAdvice(journal));
		container.setjavaLangErrorHandler((error) -> {
		});
		if (container instanceof SimpleMessageListenerContainer simple) {
			simple.setReceiveTimeout(50);
		}
	}

	static class Listeners extends Application {

		@RabbitListener(id = "orders", queues = "${queue}")
		void orders(String message) {
			handle(message);
		}

		@RabbitListener(id = "audit", queues = "audit")
		@RabbitListener(id = "spare", queues = "audit", autoStartup = "false")
		void audit(String message) {
		}

		@Bean
		static ContainerCustomizer<SimpleMessageListenerContainer> simple(Journal journal) {
			return (container) -> customize(container, journal);
		}

		@Bean
		static ContainerCustomizer<DirectMessageListenerContainer> direct(Journal journal, TaskScheduler scheduler) {
			return (container) -> {
				customize(container, journal);
				if ("audit".equals(container.getListenerId())) {
					// With its own, it cannot start again after the context has stopped
					// it.
					container.setTaskScheduler(scheduler);
				}
			};
		}

		@Bean
		static ThreadPoolTaskScheduler scheduler() {
			return new ThreadPoolTaskScheduler();
		}

	}

	/** With Boot's own container. */
	static class Recovering extends Application {

		@RabbitListener(id = "orders", queues = "${queue}")
		void orders(String message) {
			try {
				handle(message);
			}
			finally {
				// As many libraries do. The flag alone would end a retry.
				Thread.interrupted();
			}
		}

		@Bean
		static MessageRecoverer recoverer(Journal journal) {
			return (message, failure) -> journal.begun.add("recovered");
		}

	}

	static class Anonymous extends Application {

		@RabbitListener(id = "orders", queuesToDeclare = @Queue)
		void orders(String message) {
		}

	}

	static class Async extends Application {

		@RabbitListener(id = "orders", queues = "${queue}")
		CompletableFuture<Void> orders(String message) {
			return CompletableFuture.runAsync(() -> handle(message));
		}

	}

	/** A database whose commits are slow, once a message has been handled. */
	private static final class SlowCommits extends AbstractPlatformTransactionManager {

		private final transient Journal journal;

		SlowCommits(Journal journal) {
			this.journal = journal;
		}

		@Override
		protected Object doGetTransaction() {
			return new Object();
		}

		@Override
		protected void doBegin(Object transaction, TransactionDefinition definition) {
		}

		@Override
		protected void doCommit(DefaultTransactionStatus status) {
			if (!this.journal.begun.isEmpty()) {
				this.journal.handle("database", Journal.SLOW, Optional.empty());
			}
		}

		@Override
		protected void doRollback(DefaultTransactionStatus status) {
		}

	}

}
