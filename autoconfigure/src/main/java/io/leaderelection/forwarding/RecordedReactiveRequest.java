package io.leaderelection.forwarding;

import java.io.ByteArrayOutputStream;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;

import io.leaderelection.forwarding.KeptRequest.Origin;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.MediaType;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;

/**
 * Remembers what is read of a body, since the key may be in it.
 */
final class RecordedReactiveRequest extends ServerHttpRequestDecorator {

	/** Read past the limit, as by Tomcat, so that a reset does not overtake the 503. */
	private static final int MOST_DISCARDED = 2 << 20;

	private final int limit;

	private final AtomicLong read = new AtomicLong();

	private final ByteArrayOutputStream recorded = new ByteArrayOutputStream();

	private volatile boolean subscribed;

	private volatile boolean complete;

	private volatile boolean tooLarge;

	RecordedReactiveRequest(ServerHttpRequest request, int limit) {
		super(request);
		this.limit = limit;
		this.tooLarge = request.getHeaders().getContentLength() > limit;
	}

	@Override
	public Flux<DataBuffer> getBody() {
		return super.getBody().doOnSubscribe((subscription) -> this.subscribed = true)
			.doOnNext(this::record)
			.doOnComplete(() -> this.complete = true);
	}

	private void record(DataBuffer buffer) {
		int length = buffer.readableByteCount();
		if (this.read.addAndGet(length) > this.limit || this.tooLarge) {
			this.tooLarge = true;
			return;
		}
		ByteBuffer copy = ByteBuffer.allocate(length);
		buffer.toByteBuffer(copy);
		this.recorded.writeBytes(copy.array());
	}

	/**
	 * Reads the rest of the request. Empty if it cannot be passed on whole.
	 * @param seen the request after forwarded headers have been applied
	 */
	Mono<Optional<KeptRequest>> keep(ServerHttpRequest seen) {
		Mono<Void> rest = this.subscribed ? Mono.empty()
				: getBody().doOnNext(DataBufferUtils::release)
					.takeUntil((buffer) -> this.read.get() > this.limit + MOST_DISCARDED)
					.then();
		return rest.then(Mono.fromSupplier(() -> isWhole() ? kept(seen) : Optional.<KeptRequest>empty()))
			.onErrorReturn(Optional.empty());
	}

	// A parser of parts stops at the last boundary, and so never sees the body end.
	private boolean isWhole() {
		if (this.tooLarge || this.complete || this.recorded.size() == getHeaders().getContentLength()) {
			return !this.tooLarge;
		}
		MediaType type = getHeaders().getContentType();
		String boundary = (type != null) ? type.getParameter("boundary") : null;
		return boundary != null && this.recorded.toString(StandardCharsets.ISO_8859_1)
			.contains("\r\n--" + boundary.replace("\"", "") + "--");
	}

	private Optional<KeptRequest> kept(ServerHttpRequest seen) {
		Map<String, List<String>> headers = Headers.none();
		seen.getHeaders().forEach(headers::put);
		String prefix = getHeaders().getFirst(Headers.PREFIX);
		// Netty's own support for forwarded headers has put the prefix in the path.
		String path = getPath().contextPath().value().equals(prefix) ? getPath().pathWithinApplication().value()
				: getPath().value();
		InetSocketAddress peer = seen.getRemoteAddress();
		String client = (peer == null) ? null
				: (peer.isUnresolved() ? peer.getHostString() : peer.getAddress().getHostAddress());
		URI asked = seen.getURI();
		return KeptRequest.of(getMethod().name(), path, getURI().getRawQuery(), headers,
				new Origin(asked.getScheme(), hostOf(asked), asked.getPort(), client, prefix),
				this.recorded.toByteArray());
	}

	// A URI has no host if the name has an underscore.
	private static String hostOf(URI uri) {
		return (uri.getHost() != null) ? uri.getHost() : uri.getAuthority();
	}

}
