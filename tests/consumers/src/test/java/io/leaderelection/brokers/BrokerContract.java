package io.leaderelection.brokers;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.context.ApplicationContext;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * What also holds when the messages come from a broker, which can fail.
 */
abstract class BrokerContract extends ComponentContract {

	abstract Broker broker();

	@BeforeEach
	void createQueue() throws Exception {
		broker().create(this.queue);
	}

	@AfterEach
	void repair() {
		broker().relay.comeBack();
		if (broker() instanceof KafkaBroker kafka) {
			kafka.removeRival();
		}
	}

	@ParameterizedTest
	@ValueSource(strings = { Journal.FRAGILE, Journal.SLOW })
	void theNextLeaderGetsTheMessageThatALossInterrupted(String message) throws Exception {
		assertALossGivesBack(message);
	}

	/** The leadership goes to and fro while messages come. */
	void assertHandoversLoseAndRepeatNothing(String... properties) throws Exception {
		ApplicationContext leader = start("a", this::task, properties);
		awaitRunning(leader);
		roles(leader).revoke();
		ApplicationContext follower = leader;
		leader = start("b", this::task, properties);
		List<String> sent = new ArrayList<>();
		for (int round = 0; round < 4; round++) {
			awaitRunning(leader);
			CompletableFuture<Void> handover = null;
			for (int i = 0; i < 25; i++) {
				sent.add("m" + sent.size());
				send(leader, sent.get(sent.size() - 1));
				handover = (i == 10) ? inBackground(roles(leader)::revoke) : handover;
			}
			handover.get(30, TimeUnit.SECONDS);
			ApplicationContext next = follower;
			follower = leader;
			leader = next;
			roles(leader).grant();
		}
		await().untilAsserted(() -> assertThat(this.journal.begun).map((entry) -> entry.substring(2))
			.containsExactlyInAnyOrderElementsOf(sent));
		assertThat(this.journal.overlaps).isEmpty();
	}

	@Test
	void aHandoverEndsWhileTheBrokerIsAway() throws Exception {
		ApplicationContext replica = start("a", this::task);
		awaitRunning(replica);
		send(replica, "1");
		awaitBegun("a 1");
		broker().relay.goAway();
		assertThat(inBackground(roles(replica)::revoke)).succeedsWithin(Duration.ofSeconds(20));
		repair();
		roles(replica).grant();
		send(replica, "2");
		awaitBegun("a 2");
	}

	@ParameterizedTest
	@ValueSource(strings = { "the broker goes away before the stop", "the broker goes away during the stop",
			"the acknowledgement fails" })
	void aHandoverWaitsForTheMessageAndThenEndsIf(String fault) throws Exception {
		ApplicationContext replica = start("a", this::task);
		beginSlowMessage(replica);
		if (fault.contains("before")) {
			broker().relay.goAway();
		}
		if (fault.contains("acknowledgement")) {
			broker().failNextAcknowledgement(this.queue);
		}
		CompletableFuture<Void> handover = inBackground(roles(replica)::revoke);
		if (fault.contains("during")) {
			awaitStopped(replica);
			broker().relay.goAway();
		}
		assertWaitsForTheMessage(replica, handover);
		repair();
		roles(replica).grant();
		send(replica, "1");
		awaitBegun("a 1");
		// Kafka's consumer may outlive its time-out, and commit once the fault is gone.
		if (!(broker() instanceof KafkaBroker)) {
			await().until(() -> Collections.frequency(this.journal.begun, "a slow") > 1);
		}
	}

	@Override
	List<String> properties() {
		return broker().properties();
	}

	@Override
	void send(ApplicationContext replica, String message) throws Exception {
		broker().send(this.queue, message);
	}

	@Override
	void awaitAcknowledged(int count) {
		broker().awaitAcknowledged(this.queue, count);
	}

	/** The consumer fetches them all at once. */
	@Override
	void beginSlowMessageBefore(ApplicationContext replica, String... others) throws Exception {
		awaitRunning(replica);
		roles(replica).revoke();
		send(replica, Journal.SLOW);
		for (String message : others) {
			send(replica, message);
		}
		roles(replica).grant();
		awaitBegun("a slow");
	}

}
