package io.leaderelection.forwarding;

import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;

import io.leaderelection.NotLeaderException;
import io.leaderelection.guard.web.Forwardable;
import io.micrometer.observation.Observation;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

import org.springframework.core.Ordered;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.server.reactive.HttpHandler;
import org.springframework.http.server.reactive.HttpHandlerDecoratorFactory;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;

/**
 * Forwards in WebFlux, as {@link ServletForwarding} does in Spring MVC. The body is
 * recorded outside the filters, since an exchange reads forms from the request that it
 * was made with.
 */
final class ReactiveForwarding implements HttpHandlerDecoratorFactory, WebFilter, Ordered {

	private final Forwarder forwarder;

	ReactiveForwarding(Forwarder forwarder) {
		this.forwarder = forwarder;
	}

	@Override
	public int getOrder() {
		return Ordered.HIGHEST_PRECEDENCE + 2;
	}

	@Override
	public HttpHandler apply(HttpHandler handler) {
		return (request, response) -> {
			RecordedReactiveRequest recorded = new RecordedReactiveRequest(request, this.forwarder.maxBody());
			return handler.handle(recorded, response)
				.contextWrite((context) -> context.put(RecordedReactiveRequest.class, recorded));
		};
	}

	@Override
	public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
		return Mono.deferContextual((context) -> {
			if (!context.hasKey(RecordedReactiveRequest.class)) {
				// A mock server, which has no decorators.
				return chain.filter(exchange);
			}
			AtomicReference<NotLeaderException> taken = new AtomicReference<>();
			exchange.getAttributes()
				.put(Forwardable.ATTRIBUTE, (Forwardable) (refusal) -> taken.compareAndSet(null, refusal));
			return chain.filter(exchange).then(Mono.defer(() -> {
				NotLeaderException refusal = taken.get();
				return (refusal == null || exchange.getResponse().isCommitted()) ? Mono.empty()
						: forward(exchange, refusal, context);
			}));
		});
	}

	private Mono<Void> forward(ServerWebExchange exchange, NotLeaderException refusal, ContextView context) {
		RecordedReactiveRequest request = context.get(RecordedReactiveRequest.class);
		Observation parent = context.getOrDefault("micrometer.observation", null);
		ServerHttpResponse response = exchange.getResponse();
		return request.keep(exchange.getRequest())
			.flatMap((kept) -> Mono.fromFuture(this.forwarder.answer(kept.orElse(null), refusal,
					request.getHeaders().getFirst(Headers.FORWARDED), parent, this.forwarder.threads())))
			.flatMap((answer) -> write(answer, response).doFinally((signal) -> answer.abandon()))
			.doOnDiscard(Answer.class, Answer::abandon)
			// Left unhandled, it breaks the connection, so that half a body is not taken
			// for the whole.
			.onErrorResume((failure) -> response.isCommitted() ? Mono.error(failure) : write(Answer.lost(), response));
	}

	private static Mono<Void> write(Answer answer, ServerHttpResponse response) {
		// Netty has set it already. Without chunks, a broken body would look whole.
		String framing = response.getHeaders().getFirst(HttpHeaders.TRANSFER_ENCODING);
		response.getHeaders().clear();
		if (framing != null && !answer.headers().containsKey("Content-Length")) {
			response.getHeaders().set(HttpHeaders.TRANSFER_ENCODING, framing);
		}
		response.getCookies().clear();
		response.setStatusCode(HttpStatusCode.valueOf(answer.status()));
		answer.headers().forEach((name, values) -> values.forEach((value) -> response.getHeaders().add(name, value)));
		Flux<DataBuffer> body = nextPiece(answer).repeat()
			.takeWhile(Optional::isPresent)
			.map((piece) -> response.bufferFactory().wrap(piece.orElseThrow()));
		return answer.headers().containsKey("Content-Length") ? response.writeWith(body)
				: response.writeAndFlushWith(body.map(Mono::just));
	}

	// The failure has no cause. Spring would take a reset for the client's leaving, and
	// end the response as if it were whole.
	private static Mono<Optional<byte[]>> nextPiece(Answer answer) {
		return Mono
			.defer(() -> Mono.fromFuture(answer.next()
				.handle((piece, failure) -> (failure == null) ? Mono.just(piece)
						: Mono.<Optional<byte[]>>error(new IOException(Answer.CUT_SHORT)))))
			.flatMap(Function.identity());
	}

}
