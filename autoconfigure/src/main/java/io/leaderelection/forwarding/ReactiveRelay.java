package io.leaderelection.forwarding;

import java.io.IOException;
import java.nio.ByteBuffer;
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

	/** Netty takes 128 buffers ahead of a slow client, whatever their size. */
	private static final int SLICE_BYTES = 512;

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

		if (rest == null) {
			return (answer.first().length > 0) ? writeWith(Mono.just(bufferFactory().wrap(answer.first())))
					: setComplete();
		}
		// Parts are asked for ahead too, so each fetches its piece only when it is read.
		AtomicBoolean ended = new AtomicBoolean();
		Flux<DataBuffer> next = Mono.defer(() -> ended.get() ? Mono.empty() : nextPiece(rest))
			.doOnNext((piece) -> ended.set(piece.length == 0))
			.flatMapMany(this::slices);
		return writeAndFlushWith(
				Flux.just(slices(answer.first())).concatWith(Mono.just(next).repeat(() -> !ended.get())))
			.doFinally((signal) -> rest.abandon());
	}

	private Flux<DataBuffer> slices(byte[] piece) {
		return Flux.range(0, (piece.length + SLICE_BYTES - 1) / SLICE_BYTES)
			.map((index) -> index * SLICE_BYTES)
			.map((start) -> bufferFactory()
				.wrap(ByteBuffer.wrap(piece, start, Math.min(SLICE_BYTES, piece.length - start)).slice()));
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
