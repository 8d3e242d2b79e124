package io.leaderelection.guard.web;

import io.leaderelection.guard.CallAdmission;
import io.leaderelection.guard.ResultTracker;
import io.leaderelection.guard.async.ServedRequest;
import io.leaderelection.guard.origin.CoroutineOrigins;
import io.leaderelection.guard.origin.ReactorOrigins;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

import org.springframework.core.Ordered;
import org.springframework.http.HttpHeaders;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;

/**
 * Marks a request's subscription and its coroutines, on whatever threads they go on.
 */
public final class ReactiveRequests implements WebFilter, Ordered {

	private final CallAdmission admission;

	public ReactiveRequests(CallAdmission admission) {
		this.admission = admission;
	}

	@Override
	public int getOrder() {
		return Ordered.HIGHEST_PRECEDENCE;
	}

	@Override
	public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
		if (!this.admission.isInUse()) {
			return chain.filter(exchange);
		}
		if (ResultTracker.COROUTINES_PRESENT) {
			exchange.getAttributes().putIfAbsent(CoroutineOrigins.ATTRIBUTE, CoroutineOrigins.requestContext());
		}
		return chain.filter(exchange)
			.contextWrite((context) -> ReactorOrigins.mark(context).put(ServedRequest.class, new Served(exchange)));
	}

	record Served(ServerWebExchange exchange) implements ServedRequest {

		@Override
		public String method() {
			return this.exchange.getRequest().getMethod().name();
		}

		@Override
		public @Nullable String accept() {
			return this.exchange.getRequest().getHeaders().getFirst(HttpHeaders.ACCEPT);
		}

		@Override
		public @Nullable String contentType() {
			return this.exchange.getResponse().getHeaders().getFirst(HttpHeaders.CONTENT_TYPE);
		}

	}

}
