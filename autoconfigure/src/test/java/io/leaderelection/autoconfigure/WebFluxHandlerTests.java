package io.leaderelection.autoconfigure;

import java.io.IOException;
import java.net.Socket;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

import io.leaderelection.LeaderOnly;
import io.leaderelection.NotLeaderException;
import io.leaderelection.election.driver.Election;
import kotlinx.coroutines.Job;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.web.embedded.netty.NettyReactiveWebServerFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.reactive.config.BlockingExecutionConfigurer;
import org.springframework.web.reactive.config.WebFluxConfigurer;
import org.springframework.web.reactive.function.server.RouterFunction;
import org.springframework.web.reactive.function.server.RouterFunctions;
import org.springframework.web.reactive.function.server.ServerRequest;
import org.springframework.web.reactive.function.server.ServerResponse;
import org.springframework.web.server.WebFilter;

class WebFluxHandlerTests extends HandlerContract {

	@Override
	SpringApplicationBuilder application() {
		return new SpringApplicationBuilder(Routes.class, Nested.class).web(WebApplicationType.REACTIVE);
	}

	@Override
	Stream<String> handlers() {
		return Stream.concat(super.handlers(), Stream.of("/write/mono-of-entity"));
	}

	@Test
	void aRefusalThatNothingHandlesIsA503() throws IOException {
		assertRefused(connect("/filtered"));
	}

	@Test
	void theFutureOfAReadStopsCountingWhenItsClientLeaves() throws IOException {
		try (Socket ignored = connect("/entity-of-future")) {
			awaitCall("entityOfFuture");
		}
		Contexts.await()
			.until(() -> !this.context.getBean(Election.class).work().describe().contains("entityOfFuture"));
	}

	@Configuration(proxyBeanMethods = false)
	@EnableAutoConfiguration
	static class Routes implements WebFluxConfigurer {

		// Boot would prefer Tomcat, which is on the classpath too.
		@Bean
		NettyReactiveWebServerFactory netty() {
			return new NettyReactiveWebServerFactory();
		}

		@Bean
		RouterFunction<ServerResponse> routes(Nested nested) {
			return RouterFunctions.route().POST("/write/function", nested::function).build();
		}

		@Bean
		WebFilter filter() {
			return (exchange, chain) -> exchange.getRequest().getPath().value().equals("/filtered")
					? Mono.error(new NotLeaderException("filtered", null, null, true)) : chain.filter(exchange);
		}

		@Override
		public void configureBlockingExecution(BlockingExecutionConfigurer blocking) {
			blocking.setExecutor(new SimpleAsyncTaskExecutor());
		}

	}

	@LeaderOnly
	@RestController
	static class Nested {

		private final Job job;

		Nested(Job job) {
			this.job = job;
		}

		Mono<ServerResponse> function(ServerRequest request) {
			return this.job.mono().flatMap(ServerResponse.ok()::bodyValue);
		}

		@GetMapping("/entity-of-future")
		ResponseEntity<CompletableFuture<String>> entityOfFuture() {
			return ResponseEntity.ok(new CompletableFuture<>());
		}

		@PostMapping("/write/mono-of-entity")
		Mono<ResponseEntity<Mono<String>>> monoOfEntity() {
			return Mono.just(ResponseEntity.ok(this.job.mono()));
		}

	}

}
