package io.leaderelection.forwarding;

import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;

import io.netty.channel.Channel;
import reactor.core.publisher.Mono;
import reactor.netty.http.server.HttpServerRequest;

import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;

/**
 * Keeps an owner reading from a follower's connection. Boot 3.5's Reactor Netty stops for
 * good after a request that it had queued and then answered at once, so the next one
 * would hang. Loaded only where Reactor Netty is.
 */
final class NettyReads {

	private NettyReads() {
	}

	static Mono<Void> resumeAfter(Mono<Void> handling, ServerHttpRequest request) {
		if (!(ServerHttpRequestDecorator.<Object>getNativeRequest(request) instanceof HttpServerRequest received)) {
			return handling;
		}
		// A request that has ended no longer gives its channel.
		AtomicReference<Channel> channel = new AtomicReference<>();
		received.withConnection((connection) -> channel.set(connection.channel()));
		return resumeAfter(handling, Objects.requireNonNull(channel.get()));
	}

	private static Mono<Void> resumeAfter(Mono<Void> handling, Channel channel) {
		return handling.doFinally((signal) -> channel.read());
	}

}
