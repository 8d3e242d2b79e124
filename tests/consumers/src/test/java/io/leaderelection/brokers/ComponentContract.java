package io.leaderelection.brokers;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

import io.leaderelection.LeaderTask;
import io.leaderelection.Leadership;
import io.leaderelection.Shards;
import io.leaderelection.Term;
import org.junit.jupiter.api.Test;

import org.springframework.context.ApplicationContext;
import org.springframework.context.Lifecycle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

/**
 * What holds for every framework that a task can run.
 */
abstract class ComponentContract extends Replicas {

	abstract LeaderTask task(ApplicationContext replica);

	/** What takes the messages, such as a listener's container. */
	abstract Lifecycle consumer(ApplicationContext replica);

	abstract void send(ApplicationContext replica, String message) throws Exception;

	/** Ends the consumer behind its task's back. */
	void kill(ApplicationContext replica) throws Exception {
		consumer(replica).stop();
	}

	/** Whether the application can have an interceptor, advice or listener there. */
	boolean hasOwnHook() {
		return true;
	}

	void awaitAcknowledged(int count) {
	}

	/** Waits until the framework says so, as it does while a message is in progress. */
	void awaitStopped(ApplicationContext replica) {
		await().until(() -> !consumer(replica).isRunning());
	}

	@Test
	void anIdleHandoverEndsAndTheNextTermGoesOn() throws Exception {
		ApplicationContext replica = start("a", this::task);
		Term first = termOf(replica);
		awaitRunning(replica);
		send(replica, "1");
		awaitBegun("a 1");
		awaitAcknowledged(1);
		roles(replica).revoke();
		assertThat(consumer(replica).isRunning()).isFalse();
		this.journal.ownHookCalls.set(0);
		roles(replica).grant();
		awaitRunning(replica);
		send(replica, "2");
		awaitBegun("a 2");
		assertThat(this.journal.begun).containsExactly("a 1", "a 2");
		assertThat(this.journal.terms).containsExactly(Optional.of(first), Optional.of(termOf(replica)));
		assertThat(this.journal.ownHookCalls.get() > 0).as("a call of its own hook").isEqualTo(hasOwnHook());
	}

	@Test
	void aHandoverLetsTheMessageInProgressFinishOnce() throws Exception {
		ApplicationContext replica = start("a", this::task);
		beginSlowMessage(replica);
		CompletableFuture<Void> handover = inBackground(roles(replica)::revoke);
		assertWaitsForTheMessage(replica, handover);
		assertThat(this.journal.interrupted).isFalse();
		awaitAcknowledged(1);
		roles(replica).grant();
		awaitRunning(replica);
		send(replica, "1");
		awaitBegun("a 1");
		assertThat(this.journal.begun).containsExactly("a slow", "a 1");
	}

	@Test
	void soDoesTheMoveOfAKey() throws Exception {
		ApplicationContext replica = startWith("a",
				(context) -> context.registerBean(Shards.Registration.class,
						() -> context.getBean(Shards.class).run(Application.KEY, task(context))),
				"leader-election.shards=4");
		beginSlowMessage(replica);
		assertThat(this.journal.terms)
			.containsExactly(replica.getBean(Shards.class).leadershipOf(Application.KEY).currentTerm())
			.doesNotContain(Optional.empty());
		assertWaitsForTheMessage(replica, inBackground(() -> roles(replica).revoke(Application.KEY)));
		assertThat(replica.getBean(Leadership.class).isLeader()).isTrue();
	}

	@Test
	void aLossInterruptsTheMessageAndLeavesTheNextOnesForTheNextTerm() throws Exception {
		ApplicationContext replica = start("a", this::task);
		beginSlowMessageBefore(replica, "1", "2");
		CompletableFuture<Void> loss = inBackground(roles(replica)::lose);
		await().until(() -> this.journal.interrupted);
		this.journal.letGo.countDown();
		loss.get(30, TimeUnit.SECONDS);
		assertThat(this.journal.begun).containsExactly("a slow");
		roles(replica).grant();
		awaitBegun("a 1", "a 2");
	}

	/**
	 * One that fails meets an error handler that drops it, and one that returns may have
	 * hidden its failure.
	 */
	void assertALossGivesBack(String message, String... properties) throws Exception {
		ApplicationContext replica = start("a", this::task, properties);
		awaitRunning(replica);
		send(replica, message);
		awaitBegun("a " + message);
		CompletableFuture<Void> loss = inBackground(roles(replica)::lose);
		if (message.equals(Journal.SLOW)) {
			await().until(() -> this.journal.interrupted);
			this.journal.letGo.countDown();
		}
		loss.get(30, TimeUnit.SECONDS);
		assertThat(this.journal.begun).containsExactly("a " + message);
		start("b", this::task, properties);
		awaitBegun("b " + message);
		assertThat(this.journal.begun).containsExactly("a " + message, "b " + message);
	}

	@Test
	void aConsumerThatDiesFailsItsTask() throws Exception {
		ApplicationContext replica = start("a", (context) -> LeaderTask.restarting(task(context)));
		awaitRunning(replica);
		send(replica, "1");
		awaitBegun("a 1");
		Term term = termOf(replica);
		kill(replica);
		// Only the task's restart can have brought it back.
		send(replica, "2");
		awaitBegun("a 2");
		assertThat(term.shouldContinue()).isTrue();
	}

	void awaitRunning(ApplicationContext replica) {
		await().until(() -> consumer(replica) != null && consumer(replica).isRunning());
	}

	void beginSlowMessage(ApplicationContext replica) throws Exception {
		awaitRunning(replica);
		send(replica, Journal.SLOW);
		awaitBegun("a slow");
	}

	void beginSlowMessageBefore(ApplicationContext replica, String... others) throws Exception {
		beginSlowMessage(replica);
		for (String message : others) {
			send(replica, message);
		}
	}

	void assertWaitsForTheMessage(ApplicationContext replica, CompletableFuture<?> handover) throws Exception {
		awaitStopped(replica);
		assertThatExceptionOfType(TimeoutException.class).as("the handover, while the message is in progress")
			.isThrownBy(() -> handover.get(3 * IMPATIENT, TimeUnit.MILLISECONDS));
		this.journal.letGo.countDown();
		assertThat(handover).succeedsWithin(Duration.ofSeconds(20));
	}

	static Term termOf(ApplicationContext replica) {
		return await().until(replica.getBean(Leadership.class)::currentTerm, Optional::isPresent).orElseThrow();
	}

}
