package io.leaderelection.forwarding;

import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;

import io.leaderelection.forwarding.ForwardingMonitor.Outcome;
import io.leaderelection.forwarding.http.Headers;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.MediaType;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;

/**
 * Gives what is read of a body to a {@link Recording}.
 */
final class RecordedReactiveRequest extends ServerHttpRequestDecorator {

	/** Read past the limit, as by Tomcat, so that a reset does not overtake the 503. */
	private static final int MOST_DISCARDED = 2 << 20;

	private final Recording body;

	private final AtomicLong read = new AtomicLong();

	private volatile boolean subscribed;

	private volatile boolean complete;

	RecordedReactiveRequest(ServerHttpRequest request, Recording body) {
		super(request);
		this.body = body;
	}

	static Headers headersOf(ServerHttpRequest request) {
		Headers headers = new Headers();
		request.getHeaders().forEach((name, values) -> {
			// Netty lists a name once for each way in which the client has spelled it.
			if (headers.first(name) == null) {
				values.forEach((value) -> headers.add(name, value));
			}
		});
		return headers;
	}

	/** Leaves out the prefix that Netty takes from a forwarded header. */
	static String targetOf(ServerHttpRequest request, String basePath) {
		URI uri = request.getURI();
		return basePath + request.getPath().pathWithinApplication().value()
				+ ((uri.getRawQuery() != null) ? "?" + uri.getRawQuery() : "")
				+ ((uri.getRawFragment() != null) ? "#" + uri.getRawFragment() : "");
	}

	static ClientView originOf(ServerHttpRequest request, String basePath) {
		URI uri = request.getURI();
		String context = request.getPath().contextPath().value();
		InetSocketAddress client = request.getRemoteAddress();
		// A URI has no host if the name has an underscore.
		return new ClientView("HTTP/1.1", uri.getScheme(), "https".equals(uri.getScheme()),
				(uri.getHost() != null) ? uri.getHost() : uri.getRawAuthority(), uri.getPort(),
				context.substring(0, Math.max(0, context.length() - basePath.length())),
				(client == null || client.isUnresolved()) ? "" : client.getAddress().getHostAddress(),
				(client != null) ? client.getHostString() : "", (client != null) ? client.getPort() : 0);
	}

	@Override
	public Flux<DataBuffer> getBody() {
		return super.getBody().doOnSubscribe((subscription) -> this.subscribed = true)
			.doOnNext(this::record)
			.doOnComplete(() -> this.complete = true);
	}

	private void record(DataBuffer buffer) {
		this.read.addAndGet(buffer.readableByteCount());
		try (DataBuffer.ByteBufferIterator parts = buffer.readableByteBuffers()) {
			parts.forEachRemaining(this.body::add);
		}
	}

	/** Reads the body, unless something else has begun to. */
	Mono<Void> readRest() {
		return this.subscribed ? Mono.empty()
				: getBody().doOnNext(DataBufferUtils::release)
					.takeUntil((buffer) -> this.read.get() > this.body.limit() + MOST_DISCARDED)
					.then()
					.onErrorComplete();
	}

	/**
	 * What has been read.
	 * @param seen the request after forwarded headers have been applied
	 */
	KeptRequest keep(ServerHttpRequest seen, String basePath) {
		if (!isWhole()) {
			this.body.drop(Outcome.UNSUITABLE);
		}
		return new KeptRequest(getMethod().name(), targetOf(this, basePath), basePath + "/", headersOf(this),
				originOf(this, basePath), originOf(seen, basePath), this.body);
	}

	// A parser of parts stops at the last boundary, and so never sees the body end.
	private boolean isWhole() {
		if (this.complete || this.read.get() == getHeaders().getContentLength()) {
			return true;
		}
		MediaType type = getHeaders().getContentType();
		String boundary = (type != null) ? type.getParameter("boundary") : null;
		return boundary != null && this.body.content()
			.stream()
			.map(StandardCharsets.ISO_8859_1::decode)
			.collect(Collectors.joining())
			.contains("\r\n--" + boundary.replace("\"", "") + "--");
	}

}
