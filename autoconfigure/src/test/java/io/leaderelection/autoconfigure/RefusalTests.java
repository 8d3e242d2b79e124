package io.leaderelection.autoconfigure;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;

import io.leaderelection.LeaderOnly;
import io.leaderelection.Leadership;
import io.leaderelection.NotLeaderException;
import io.leaderelection.Shards;
import io.leaderelection.TestLeadership;
import org.assertj.core.api.Assertions;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Mono;

import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * What a refusal says of its work, which decides whether another replica may repeat it.
 */
class RefusalTests {

	private static final String OWNED = Sharded.key(0);

	private static final String FOREIGN = Sharded.key(1);

	@ParameterizedTest
	@ValueSource(strings = { "plain", "future", "mono" })
	void workHasStartedOnceTheGuardHasAdmittedIt(String kind) {
		Sharded.context().withBean(Transfers.class).run((context) -> {
			Transfers transfers = context.getBean(Transfers.class);
			context.getBean(TestLeadership.class).grant(OWNED);
			context.getBean(TestLeadership.class).revoke(FOREIGN);
			Consumer<String> call = (key) -> {
				switch (kind) {
					case "plain" -> transfers.plain(key, transfers);
					case "future" -> transfers.future(key, transfers).join();
					default -> transfers.mono(key, transfers).block();
				}
			};
			assertThat(refusalOf(() -> call.accept(FOREIGN)))
				.extracting(NotLeaderException::key, NotLeaderException::workStarted)
				.containsExactly(Optional.of(FOREIGN), false);
			assertThat(refusalOf(() -> call.accept(OWNED)))
				.extracting(NotLeaderException::key, NotLeaderException::workStarted)
				.containsExactly(Optional.of(OWNED), true);
		});
	}

	@Test
	void aSecondSubscriptionKnowsOfTheFirst() {
		Sharded.context().withBean(Transfers.class).run((context) -> {
			context.getBean(TestLeadership.class).grant(OWNED);
			Mono<String> request = context.getBean(Transfers.class).alone(OWNED);
			request.block();
			context.getBean(TestLeadership.class).revoke(OWNED);
			assertThat(refusalOf(request::block).workStarted()).isTrue();
		});
	}

	@Test
	void aDrainingReplicaDoesNotGiveItsOwnAddress() {
		Sharded.context()
			.withPropertyValues("leader-election.address=http://me", Contexts.LONG_DRAIN)
			.withBean(Transfers.class)
			.run((context) -> {
				Transfers transfers = context.getBean(Transfers.class);
				CompletableFuture<String> work = new CompletableFuture<>();
				for (Leadership leadership : List.of(Contexts.leader(context),
						context.getBean(Shards.class).leadershipOf(OWNED))) {
					Contexts.await().until(() -> leadership.leaderAddress().isPresent());
				}
				transfers.ofLeader(work);
				transfers.ofKey(OWNED, work);
				try {
					for (Leadership leadership : List.of(context.getBean(Shards.class).leadershipOf(OWNED),
							context.getBean(Leadership.class))) {
						leadership.stepDown();
						assertThat(leadership.leaderAddress()).isEmpty();
					}
				}
				finally {
					work.complete("done");
				}
			});
	}

	private static NotLeaderException refusalOf(ThrowingCallable call) {
		Throwable failure = Assertions.catchThrowable(call);
		return (NotLeaderException) ((failure instanceof CompletionException) ? failure.getCause() : failure);
	}

	/** Each handler calls itself for a key that is another replica's. */
	@RestController
	static class Transfers {

		@LeaderOnly(key = "#key")
		@PostMapping
		String plain(String key, Transfers self) {
			return self.plain(FOREIGN, self);
		}

		@LeaderOnly(key = "#key")
		@PostMapping
		CompletableFuture<String> future(String key, Transfers self) {
			return CompletableFuture.completedFuture(FOREIGN).thenCompose((other) -> self.future(other, self));
		}

		@LeaderOnly(key = "#key")
		@PostMapping
		Mono<String> mono(String key, Transfers self) {
			return self.mono(FOREIGN, self);
		}

		@LeaderOnly(key = "#key")
		@PostMapping
		Mono<String> alone(String key) {
			return Mono.just(key);
		}

		@LeaderOnly
		CompletableFuture<String> ofLeader(CompletableFuture<String> work) {
			return work;
		}

		@LeaderOnly(key = "#key")
		CompletableFuture<String> ofKey(String key, CompletableFuture<String> work) {
			return work;
		}

	}

}
