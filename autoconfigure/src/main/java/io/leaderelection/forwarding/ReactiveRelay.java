package io.leaderelection.forwarding;

import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;

import io.leaderelection.forwarding.http.Answer;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.ZeroCopyHttpOutputMessage;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.http.server.reactive.ServerHttpResponseDecorator;

/**
 * A response that can be given another replica's answer. What the filters here have put
 * off until the commit, such as saving a session and setting its cookie, is then left
 * out.
 */
class ReactiveRelay extends ServerHttpResponseDecorator {

	private volatile boolean relaying;

	private ReactiveRelay(ServerHttpResponse response) {
		super(response);
	}

	static ReactiveRelay of(ServerHttpResponse response) {
		return (response instanceof ZeroCopyHttpOutputMessage) ? new WithFiles(response) : new ReactiveRelay(response);
	}

	@Override
	public void beforeCommit(Supplier<? extends Mono<Void>> action) {
		super.beforeCommit(() -> this.relaying ? Mono.empty() : action.get());
	}

	/** Fails if the answer breaks, which makes the server break the connection. */
	Mono<Void> relay(Answer answer) {
		this.relaying = true;
		// Netty has set it already. Without chunks, a broken body would look whole.
		String framing = getHeaders().getFirst(HttpHeaders.TRANSFER_ENCODING);
		getHeaders().clear();
		if (framing != null && answer.headers().first(HttpHeaders.CONTENT_LENGTH) == null) {
			getHeaders().set(HttpHeaders.TRANSFER_ENCODING, framing);
		}
		getCookies().clear();
		setStatusCode(HttpStatusCode.valueOf(answer.status()));
		answer.headers().forEach(getHeaders()::add);
		Answer.Rest rest = answer.rest();
		Mono<DataBuffer> first = (answer.first().length > 0) ? Mono.just(bufferFactory().wrap(answer.first()))
				: Mono.empty();
		if (rest == null) {
			return (answer.first().length > 0) ? writeWith(first) : setComplete();
		}
		// Netty asks for many parts ahead, but subscribes to one only when the last is
		// written. So a part fetches its piece no sooner.
		AtomicBoolean ended = new AtomicBoolean();
		Mono<DataBuffer> next = Mono.defer(() -> ended.get() ? Mono.empty() : nextPiece(rest))
			.doOnNext((piece) -> ended.set(piece.length == 0))
			.filter((piece) -> piece.length > 0)
			.map(bufferFactory()::wrap);
		return writeAndFlushWith(Flux.just(first).concatWith(Mono.just(next).repeat(() -> !ended.get())))
			.doFinally((signal) -> rest.abandon());
	}

	// The failure has no cause. Spring would take a reset for the client's leaving, and
	// end the response as if it were whole.
	private static Mono<byte[]> nextPiece(Answer.Rest rest) {
		return Mono
			.fromFuture(rest.next()
				.handle((piece, failure) -> (failure == null) ? Mono.just(piece)
						: Mono.<byte[]>error(new IOException(Forwarder.CUT_SHORT))))
			.flatMap(Function.identity());
	}

	/** Keeps a server's quick way of sending files. */
	private static final class WithFiles extends ReactiveRelay implements ZeroCopyHttpOutputMessage {

		WithFiles(ServerHttpResponse response) {
			super(response);
		}

		@Override
		public Mono<Void> writeWith(Path file, long position, long count) {
			return ((ZeroCopyHttpOutputMessage) getDelegate()).writeWith(file, position, count);
		}

	}

}
