package io.leaderelection.forwarding;

import java.net.InetSocketAddress;
import java.net.URI;

import io.leaderelection.forwarding.http.Headers;
import org.jspecify.annotations.Nullable;

import org.springframework.http.HttpHeaders;
import org.springframework.http.server.RequestPath;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;

/**
 * A forwarded request, as the first replica's server saw it.
 */
final class RestoredReactiveRequest extends ServerHttpRequestDecorator {

	private final URI uri;

	private final RequestPath path;

	private final HttpHeaders headers;

	private final @Nullable InetSocketAddress client;

	/**
	 * Creates it.
	 * @param target as it was received, without what a server has put before it
	 */
	RestoredReactiveRequest(ServerHttpRequest received, String basePath, String target, ClientView origin,
			Headers headers) {
		super(received);
		this.uri = URI.create(origin.scheme() + "://" + origin.host()
				+ ((origin.port() >= 0) ? ":" + origin.port() : "") + origin.prefix() + target);
		this.path = RequestPath.parse(this.uri, origin.prefix() + basePath);
		HttpHeaders copy = new HttpHeaders();
		headers.forEach(copy::add);
		this.headers = HttpHeaders.readOnlyHttpHeaders(copy);
		this.client = clientOf(origin);
	}

	// An address is a literal, so no name server is asked.
	private static @Nullable InetSocketAddress clientOf(ClientView origin) {
		if (!origin.client().isEmpty()) {
			return new InetSocketAddress(origin.client(), origin.clientPort());
		}
		return origin.clientName().isEmpty() ? null
				: InetSocketAddress.createUnresolved(origin.clientName(), origin.clientPort());
	}

	@Override
	public URI getURI() {
		return this.uri;
	}

	@Override
	public RequestPath getPath() {
		return this.path;
	}

	@Override
	public HttpHeaders getHeaders() {
		return this.headers;
	}

	@Override
	public @Nullable InetSocketAddress getRemoteAddress() {
		return this.client;
	}

}
