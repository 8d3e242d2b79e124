package io.leaderelection.forwarding;

import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;

import io.leaderelection.NotLeaderException;
import io.leaderelection.forwarding.Reception.Arrival;
import io.leaderelection.forwarding.Reception.Receipt;
import io.leaderelection.forwarding.Reception.Reply;
import io.leaderelection.forwarding.http.Answer;
import io.leaderelection.forwarding.http.Headers;
import io.leaderelection.guard.CallAdmission;
import io.leaderelection.guard.web.Forwardable;
import io.micrometer.observation.Observation;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

import org.springframework.core.Ordered;
import org.springframework.http.server.reactive.HttpHandler;
import org.springframework.http.server.reactive.HttpHandlerDecoratorFactory;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;
import org.springframework.web.reactive.HandlerMapping;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;

/**
 * Forwards and receives in WebFlux, as {@link ServletForwarding} and
 * {@link ServletReception} do in Spring MVC. A request is restored and recorded outside
 * the filters, since an exchange reads forms from the request that it was made with.
 */
final class ReactiveForwarding implements HttpHandlerDecoratorFactory, WebFilter, Ordered {

	private static final boolean NETTY_PRESENT = ClassUtils.isPresent("reactor.netty.http.server.HttpServerRequest",
			ReactiveForwarding.class.getClassLoader());

	private final Forwarder forwarder;

	private final CallAdmission admission;

	private final String basePath;

	/** Takes the base path as it was set, with or without slashes around it. */
	ReactiveForwarding(Forwarder forwarder, CallAdmission admission, String basePath) {
		this.forwarder = forwarder;
		this.admission = admission;
		this.basePath = StringUtils.trimTrailingCharacter("/" + StringUtils.trimLeadingCharacter(basePath.strip(), '/'),
				'/');
	}

	@Override
	public int getOrder() {
		return Ordered.HIGHEST_PRECEDENCE + 2;
	}

	@Override
	public HttpHandler apply(HttpHandler handler) {
		return (request, response) -> {
			String seal = request.getHeaders().getFirst(Marks.SEAL);
			Mono<Void> handling = handle(handler, request, response, seal);
			return (seal != null && NETTY_PRESENT) ? NettyReads.resumeAfter(handling, request) : handling;
		};
	}

	private Mono<Void> handle(HttpHandler handler, ServerHttpRequest request, ServerHttpResponse response,
			@Nullable String seal) {
		ReactiveRelay relay = ReactiveRelay.of(response);
		Receipt receipt = (seal != null) ? this.forwarder.reception().receive(seal) : null;
		if (receipt instanceof Reply reply) {
			return relay.relay(reply.answer());
		}
		if (seal == null && this.forwarder.reception().sendsClientsAway()) {
			response.beforeCommit(() -> Mono.fromRunnable(() -> response.getHeaders().set("Connection", "close")));
		}
		Visit visit = new Visit(request, relay, (Arrival) receipt);
		return handler.handle(visit.request, relay)
			.doFinally((signal) -> visit.end())
			.contextWrite((context) -> context.put(Visit.class, visit));
	}

	@Override
	public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
		return Mono.deferContextual((context) -> {
			// A mock server has no decorators.
			Visit visit = context.getOrDefault(Visit.class, null);
			return (visit != null) ? visit.filter(exchange, chain, context.getOrDefault("micrometer.observation", null))
					: chain.filter(exchange);
		});
	}

	private final class Visit implements Forwardable {

		private final Forwarder forwarder = ReactiveForwarding.this.forwarder;

		private final String basePath = ReactiveForwarding.this.basePath;

		private final RecordedReactiveRequest request;

		private final ReactiveRelay relay;

		private final Recording body;

		/** Present if another replica has sent it, so that it goes no further. */
		private final @Nullable Arrival arrival;

		private final AtomicReference<NotLeaderException> refusal = new AtomicReference<>();

		private boolean forwarded;

		private boolean ended;

		Visit(ServerHttpRequest received, ReactiveRelay relay, @Nullable Arrival arrival) {
			this.relay = relay;
			this.arrival = arrival;
			this.body = this.forwarder.newRecording(received.getHeaders().getContentLength());
			this.request = new RecordedReactiveRequest(restore(received), this.body);
		}

		private ServerHttpRequest restore(ServerHttpRequest received) {
			if (this.arrival == null && received.getHeaders().getFirst(Unsealed.FORWARDED) == null) {
				return received;
			}
			Headers headers = RecordedReactiveRequest.headersOf(received);
			Envelope envelope = (this.arrival != null) ? this.arrival.envelope() : null;
			return new RestoredReactiveRequest(received, this.basePath,
					RecordedReactiveRequest.targetOf(received, this.basePath),
					(envelope != null) ? envelope.origin() : RecordedReactiveRequest.originOf(received, this.basePath),
					(envelope != null) ? envelope.restore(headers) : Marks.removeFrom(headers));
		}

		Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain, @Nullable Observation parent) {
			this.body.onlyWhile(() -> this.arrival == null
					&& Forwarder.mayBeRefused(exchange.getAttribute(HandlerMapping.BEST_MATCHING_HANDLER_ATTRIBUTE),
							ReactiveForwarding.this.admission));
			exchange.getAttributes().put(Forwardable.ATTRIBUTE, this);
			return chain.filter(exchange).then(Mono.defer(() -> {
				NotLeaderException refused = this.refusal.get();
				return (refused == null || this.relay.isCommitted()) ? Mono.empty()
						: this.request.readRest()
							.then(Mono.defer(() -> answer(exchange, refused, parent)))
							.flatMap(this.relay::relay)
							.doOnDiscard(Answer.class, Answer::abandon);
			}));
		}

		private synchronized Mono<Answer> answer(ServerWebExchange exchange, NotLeaderException refused,
				@Nullable Observation parent) {
			if (this.arrival != null) {
				return Mono.just(this.arrival.refusal());
			}
			if (this.ended) {
				return Mono.empty();
			}
			KeptRequest kept = this.request.keep(exchange.getRequest(), this.basePath);
			this.forwarded = true;
			return Mono.fromFuture(this.forwarder.answer(kept, refused.key().orElse(null), parent));
		}

		// A request that is being sent must keep its body, even if its client leaves.
		synchronized void end() {
			this.ended = true;
			if (!this.forwarded) {
				this.body.release();
			}
		}

		@Override
		public boolean takeOver(NotLeaderException refusal) {
			return this.refusal.compareAndSet(null, refusal);
		}

		@Override
		public @Nullable Predicate<@Nullable String> expectedKey() {
			return (this.arrival != null) ? this.arrival::agreesOn : null;
		}

	}

}
