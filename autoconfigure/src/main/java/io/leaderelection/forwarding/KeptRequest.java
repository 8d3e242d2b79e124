package io.leaderelection.forwarding;

import java.util.List;
import java.util.Map;
import java.util.Optional;

import org.jspecify.annotations.Nullable;

/**
 * A request in the form in which another replica gets it.
 *
 * @param target the path and query as the client wrote them
 */
@SuppressWarnings("ArrayRecordComponent")
record KeptRequest(String method, String target, Map<String, List<String>> headers, byte[] body) {

	/** Empty for a request that would not arrive as it was sent. */
	static Optional<KeptRequest> of(String method, String path, @Nullable String query,
			Map<String, List<String>> received, Origin origin, byte[] body) {
		Map<String, List<String>> headers = Headers.endToEnd(received);
		List.of("Host", "Content-Length", "Expect").forEach(headers::remove);
		origin.addTo(headers);
		// Clients offer HTTP/2 unasked, and do without it.
		boolean upgrades = !received.getOrDefault("Upgrade", List.of()).stream().allMatch("h2c"::equals);
		// The JDK's client would replace other characters with a question mark.
		boolean ascii = headers.values().stream().flatMap(List::stream).allMatch(KeptRequest::isAscii);
		return (path.startsWith("/") && !upgrades && ascii)
				? Optional.of(new KeptRequest(method, (query != null) ? path + "?" + query : path, headers, body))
				: Optional.empty();
	}

	private static boolean isAscii(String text) {
		return text.chars().allMatch((character) -> character < 128);
	}

	/**
	 * What this replica takes the client to have asked for, and from where. The next one
	 * trusts this replica more than it would the client, so no claim passes unchecked.
	 */
	record Origin(String scheme, String host, int port, @Nullable String client, @Nullable String prefix) {

		void addTo(Map<String, List<String>> headers) {
			headers.put("X-Forwarded-Proto", List.of(this.scheme));
			headers.put("X-Forwarded-Host", List.of(this.host));
			headers.put("X-Forwarded-Port",
					List.of(Integer.toString((this.port >= 0) ? this.port : ("https".equals(this.scheme) ? 443 : 80))));
			if (this.client != null) {
				headers.merge("X-Forwarded-For", List.of(this.client),
						(earlier, last) -> List.of(String.join(", ", earlier) + ", " + this.client));
			}
			if (this.prefix != null) {
				headers.put(Headers.PREFIX, List.of(this.prefix));
			}
		}

	}

}
