package io.leaderelection.brokers;

import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;

import io.leaderelection.LeaderTask;
import io.leaderelection.Term;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import org.springframework.context.ApplicationContext;
import org.springframework.context.Lifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.integration.IntegrationMessageHeaderAccessor;
import org.springframework.integration.acks.AcknowledgmentCallback;
import org.springframework.integration.acks.AcknowledgmentCallback.Status;
import org.springframework.integration.dsl.IntegrationFlow;
import org.springframework.integration.dsl.Pollers;
import org.springframework.integration.support.MessageBuilder;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * A flow of Spring Integration that begins with a poller.
 */
@Tag("slow")
class PollerTests extends ComponentContract {

	@Test
	void theRestOfTheFlowStillTakesTheMessageInProgress() throws Exception {
		ApplicationContext replica = start("a", this::task);
		beginSlowMessage(replica);
		assertWaitsForTheMessage(replica, inBackground(roles(replica)::revoke));
		assertThat(replica.getBean(Flow.class).completed).containsExactly("slow");
	}

	@Test
	void aSourceIsToldToRequeueTheMessageThatALossInterrupted() {
		ApplicationContext replica = start("a", this::task);
		List<Status> answers = new CopyOnWriteArrayList<>();
		AcknowledgmentCallback source = new AcknowledgmentCallback() {
			@Override
			public void acknowledge(Status status) {
				answers.add(status);
			}

			@Override
			public boolean isAcknowledged() {
				return !answers.isEmpty();
			}
		};
		replica.getBean(Flow.class).queue.add(MessageBuilder.withPayload(Journal.FRAGILE)
			.setHeader(IntegrationMessageHeaderAccessor.ACKNOWLEDGMENT_CALLBACK, source)
			.build());
		awaitBegun("a fragile");
		roles(replica).lose();
		await().untilAsserted(() -> assertThat(answers).containsExactly(Status.REQUEUE));
	}

	@Override
	Class<? extends Application> application() {
		return Flow.class;
	}

	@Override
	String autoConfigurations() {
		return "\\.IntegrationAutoConfiguration";
	}

	@Override
	LeaderTask task(ApplicationContext replica) {
		return LeaderTask.of(replica.getBean("flow", Lifecycle.class));
	}

	@Override
	Lifecycle consumer(ApplicationContext replica) {
		return replica.getBean("poller", Lifecycle.class);
	}

	@Override
	void send(ApplicationContext replica, String message) {
		replica.getBean(Flow.class).queue.add(message);
	}

	/** A poller is stopped only after its message. */
	@Override
	void awaitStopped(ApplicationContext replica) {
		await().until(() -> !this.journal.terms.get(0).map(Term::shouldContinue).orElse(false));
	}

	static class Flow extends Application {

		final Queue<Object> queue = new ConcurrentLinkedQueue<>();

		final List<Object> completed = new CopyOnWriteArrayList<>();

		@Bean
		IntegrationFlow flow(Journal journal) {
			return IntegrationFlow
				.fromSupplier(this.queue::poll,
						(source) -> source.id("poller")
							.poller(Pollers.fixedDelay(10).maxMessagesPerPoll(-1).advice(ownAdvice(journal))))
				.handle(String.class, (message, headers) -> {
					handle(message);
					return message;
				})
				.handle((message) -> this.completed.add(message.getPayload()))
				.get();
		}

	}

}
