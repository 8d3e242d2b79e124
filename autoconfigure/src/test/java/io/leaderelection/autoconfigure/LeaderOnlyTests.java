package io.leaderelection.autoconfigure;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;

import io.leaderelection.LeaderOnly;
import io.leaderelection.Leadership;
import io.leaderelection.NotLeaderException;
import io.leaderelection.TestLeadership;
import io.leaderelection.election.kubernetes.StubApiServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.event.EventListener;
import org.springframework.integration.annotation.ServiceActivator;
import org.springframework.messaging.Message;
import org.springframework.messaging.MessageHandler;
import org.springframework.messaging.handler.annotation.MessageMapping;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.event.TransactionalEventListener;
import org.springframework.transaction.support.SimpleTransactionStatus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

class LeaderOnlyTests {

	private final List<String> calls = new CopyOnWriteArrayList<>();

	private final Semaphore gate = new Semaphore(0);

	private final ApplicationContextRunner runner = Contexts.off()
		.withUserConfiguration(Features.class)
		.withBean(Work.class, () -> new Work(this.calls, this.gate))
		.withBean(WholeClass.class)
		.withBean(Transactions.class, () -> new Transactions(this.calls));

	@Test
	void aFollowerSkipsEveryKindOfCall() {
		this.runner.run((context) -> {
			context.getBean(TestLeadership.class).revoke();
			Work work = context.getBean(Work.class);
			work.transactional();
			context.publishEvent("event");
			assertThat(work.async().get()).isNull();
			assertThat(work.optional()).isEmpty();
			assertThat(work.pending().isDone()).isTrue();
			assertThat(work.endless().blockFirst()).isNull();
			assertThat(context.getBean(WholeClass.class).name()).isNull();
			assertThat(context.getBean(WholeClass.class).toString()).isEqualTo("unguarded");
			assertThat(this.calls).isEmpty();
		});
	}

	@Test
	void theLeaderMakesThem() {
		this.runner.run((context) -> {
			Work work = context.getBean(Work.class);
			work.transactional();
			context.publishEvent("event");
			assertThat(work.async().get()).isNotEqualTo(Thread.currentThread().getName()).isNotNull();
			assertThat(work.optional()).contains("ran");
			assertThat(context.getBean(WholeClass.class).name()).isEqualTo("ran");
			assertThat(this.calls).containsExactly("begin", "work", "commit", "event");
		});
	}

	@Test
	void scheduledMethodsFollowTheRole() {
		Ticks ticks = new Ticks();
		this.runner.withBean(Jobs.class, () -> new Jobs(ticks)).run((context) -> {
			for (int round = 0; round < 2; round++) {
				context.getBean(TestLeadership.class).revoke();
				int plain = ticks.plain.get();
				int reactive = ticks.reactive.get();
				int everywhere = ticks.everywhere.get();
				Contexts.await().until(() -> ticks.everywhere.get() > everywhere + 10);
				assertThat(ticks.plain).hasValue(plain);
				assertThat(ticks.reactive).hasValue(reactive);
				context.getBean(TestLeadership.class).grant();
				Contexts.await().until(() -> ticks.plain.get() > plain + 1 && ticks.reactive.get() > reactive + 1);
			}
		});
	}

	@Test
	void aHandoverWaitsForARunningCallAndTheGuardedCallsItMakes() {
		StubApiServer server = new StubApiServer();
		try (server) {
			Contexts.on(server)
				.withUserConfiguration(Features.class)
				.withBean(Work.class, () -> new Work(this.calls, this.gate))
				.withBean(WholeClass.class)
				.run((context) -> {
					Leadership leadership = Contexts.leader(context);
					CompletableFuture<String> call = context.getBean(Work.class)
						.blockThen(context.getBean(WholeClass.class)::name);
					Contexts.await().until(this.gate::hasQueuedThreads);
					leadership.stepDown();
					Contexts.awaitRenewals(server);
					assertThat(leadership.isLeader()).isFalse();
					assertThat(server.holder()).isEqualTo(leadership.identity());
					assertThat(context.getBean(WholeClass.class).name()).isNull();
					this.gate.release();
					assertThat(call.get()).isEqualTo("ran");
					Contexts.await().until(leadership::isLeader);
				});
		}
	}

	@Test
	void aLossInterruptsCallsAndCancelsSubscriptions() {
		this.runner.run((context) -> {
			Work work = context.getBean(Work.class);
			CompletableFuture<String> blocked = work.blockThen(() -> "finished");
			Contexts.await().until(this.gate::hasQueuedThreads);
			CompletableFuture<String> subscriber = work.endless().next().toFuture();
			context.getBean(TestLeadership.class).lose();
			assertThatThrownBy(blocked::get).hasRootCauseInstanceOf(InterruptedException.class);
			assertThatThrownBy(subscriber::get).hasCauseInstanceOf(NotLeaderException.class);
			assertThat(this.calls).containsExactly("cancelled");
		});
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			Orders    | LeaderTask.of
			Activator | LeaderTask.of(endpoint)
			Handler   | LeaderTask.of(endpoint)
			""")
	void aReceiverOfMessagesStopsStartupWithTheToolForIt(String type, String tool) throws Exception {
		Contexts.off()
			.withBean(Class.forName(getClass().getName() + "$" + type))
			.run((context) -> assertThat(context).getFailure()
				.rootCause()
				.hasMessageContainingAll("it receives messages", tool, "broadcast = true"));
	}

	@Test
	void soDoesNoReceiverThatCanAnswerItsSenderOrIsUnbound() {
		Contexts.off()
			.withBean(Mapped.class)
			.withBean(Unbound.class)
			.run((context) -> assertThat(context).hasNotFailed());
	}

	static class Activator {

		@LeaderOnly
		@ServiceActivator(inputChannel = "orders")
		void take(String order) {
		}

	}

	@LeaderOnly
	static class Handler implements MessageHandler {

		@Override
		public void handleMessage(Message<?> message) {
		}

	}

	static class Mapped {

		@LeaderOnly
		@MessageMapping("/orders")
		void take(String order) {
		}

	}

	/** Neither Spring Cloud Stream nor Modulith is on this classpath. */
	@LeaderOnly
	static class Unbound implements Consumer<String> {

		@Override
		public void accept(String order) {
		}

		@TransactionalEventListener
		void onCommit(String order) {
		}

	}

	@Retention(RetentionPolicy.RUNTIME)
	@interface KafkaListener {

	}

	@LeaderOnly
	static class Orders {

		@KafkaListener
		String take(String order) {
			return order;
		}

		void audit() {
		}

	}

	@Test
	void itWorksWithBootsOwnAopSupportOff() {
		Contexts.off().withBean(WholeClass.class).run((context) -> {
			context.getBean(TestLeadership.class).revoke();
			assertThat(context.getBean(WholeClass.class).name()).isNull();
		});
	}

	@Configuration(proxyBeanMethods = false)
	@EnableAsync
	@EnableScheduling
	@EnableTransactionManagement
	static class Features {

	}

	static class Work {

		private final List<String> calls;

		private final Semaphore gate;

		Work(List<String> calls, Semaphore gate) {
			this.calls = calls;
			this.gate = gate;
		}

		@LeaderOnly
		@Transactional
		public void transactional() {
			this.calls.add("work");
		}

		@LeaderOnly
		@EventListener
		void on(String event) {
			this.calls.add(event);
		}

		@LeaderOnly
		@Async
		CompletableFuture<String> async() {
			return CompletableFuture.completedFuture(Thread.currentThread().getName());
		}

		@LeaderOnly
		@Async
		CompletableFuture<String> blockThen(Supplier<String> next) throws InterruptedException {
			this.gate.acquire();
			return CompletableFuture.completedFuture(next.get());
		}

		@LeaderOnly
		Optional<String> optional() {
			return Optional.of("ran");
		}

		@LeaderOnly
		CompletableFuture<String> pending() {
			return new CompletableFuture<>();
		}

		@LeaderOnly
		Flux<String> endless() {
			return Flux.<String>never().doOnCancel(() -> this.calls.add("cancelled"));
		}

	}

	@LeaderOnly
	static class WholeClass {

		String name() {
			return isHelpful() ? "ran" : "";
		}

		private boolean isHelpful() {
			return true;
		}

		@Override
		public String toString() {
			return "unguarded";
		}

	}

	static class Ticks {

		final AtomicInteger plain = new AtomicInteger();

		final AtomicInteger reactive = new AtomicInteger();

		final AtomicInteger everywhere = new AtomicInteger();

	}

	static class Jobs {

		private final Ticks ticks;

		Jobs(Ticks ticks) {
			this.ticks = ticks;
		}

		@LeaderOnly
		@Scheduled(fixedDelay = 5)
		void plain() {
			this.ticks.plain.incrementAndGet();
		}

		@LeaderOnly
		@Scheduled(fixedDelay = 5)
		Mono<Void> reactive() {
			return Mono.fromRunnable(this.ticks.reactive::incrementAndGet);
		}

		@Scheduled(fixedDelay = 5)
		void everywhere() {
			this.ticks.everywhere.incrementAndGet();
		}

	}

	record Transactions(List<String> calls) implements PlatformTransactionManager {

		@Override
		public TransactionStatus getTransaction(TransactionDefinition definition) {
			this.calls.add("begin");
			return new SimpleTransactionStatus();
		}

		@Override
		public void commit(TransactionStatus status) {
			this.calls.add("commit");
		}

		@Override
		public void rollback(TransactionStatus status) {
			this.calls.add("rollback");
		}

	}

}
