package io.leaderelection.autoconfigure;

import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

import io.leaderelection.LeaderOnly;
import io.leaderelection.NotLeaderException;
import io.leaderelection.TestLeadership;
import io.leaderelection.election.driver.Election;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.servlet.function.ServerRequest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * What the proxy itself does for a handler, with no dispatcher to refuse a request first.
 */
class GuardedRequestTests {

	private final ApplicationContextRunner runner = Contexts.off().withBean(Handlers.class);

	private static void endTerm(ApplicationContext context) {
		context.getBean(Election.class).work().term().end();
	}

	@Test
	void aFollowerRefusesAloud() {
		this.runner.run((context) -> {
			context.getBean(TestLeadership.class).revoke();
			Handlers handlers = context.getBean(Handlers.class);
			assertThatThrownBy(() -> handlers.plain(() -> "ran")).isInstanceOf(NotLeaderException.class);
			assertThatThrownBy(() -> handlers.function(null)).isInstanceOf(NotLeaderException.class);
			assertThatThrownBy(handlers.mono("ran")::block).isInstanceOf(NotLeaderException.class);
		});
	}

	@Test
	void anAnswerFromAfterTheTermIsARefusal() {
		this.runner.run((context) -> assertThatThrownBy(() -> context.getBean(Handlers.class).plain(() -> {
			endTerm(context);
			return "partial";
		})).isInstanceOf(NotLeaderException.class));
	}

	@Test
	void soIsAFailureThenButNotBefore() {
		this.runner.run((context) -> {
			Handlers handlers = context.getBean(Handlers.class);
			RuntimeException failure = new IllegalStateException();
			assertThatThrownBy(() -> handlers.plain(() -> {
				throw failure;
			})).isSameAs(failure);
			assertThatThrownBy(() -> handlers.plain(() -> {
				endTerm(context);
				throw failure;
			})).isInstanceOf(NotLeaderException.class).hasCause(failure);
		});
	}

	@Test
	void soIsAFutureThatCompletesThen() {
		this.runner.run((context) -> {
			CompletableFuture<String> own = new CompletableFuture<>();
			CompletableFuture<String> answer = context.getBean(Handlers.class).plain(() -> own);
			endTerm(context);
			own.complete("partial");
			assertThatThrownBy(() -> answer.getNow(null)).hasCauseInstanceOf(NotLeaderException.class);
			assertThat(answer).isNotCancelled();
		});
	}

	@Test
	void theBodyOfALaterEntityIsGuardedToo() {
		this.runner.run((context) -> {
			Handlers handlers = context.getBean(Handlers.class);
			assertThat(handlers.mono("ran").block()).isEqualTo("ran");
			Mono<String> body = handlers.mono(ResponseEntity.ok(Mono.just("ran"))).block().getBody();
			assertThat(body.block()).isEqualTo("ran");
			endTerm(context);
			assertThatThrownBy(body::block).isInstanceOf(NotLeaderException.class);
		});
	}

	/** Its handlers are inherited, from a class that is no controller. */
	@RestController
	static class Handlers extends Base {

	}

	@LeaderOnly
	static class Base {

		@GetMapping("/plain")
		<T> T plain(Supplier<T> body) {
			return body.get();
		}

		String function(ServerRequest request) {
			return "ran";
		}

		@GetMapping("/mono")
		<T> Mono<T> mono(T value) {
			return Mono.just(value);
		}

	}

}
