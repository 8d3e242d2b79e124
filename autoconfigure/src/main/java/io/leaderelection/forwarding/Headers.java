package io.leaderelection.forwarding;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;

import org.springframework.util.StringUtils;

/**
 * Which headers pass from one connection to the next.
 */
final class Headers {

	/** Marks a request that must not be passed on again. Its value is drawn anew. */
	static final String FORWARDED = "Leader-Election-Forwarded";

	/**
	 * Marks the answer to such a request as a refusal before any work. It repeats the
	 * value, so that a header which a handler has copied from elsewhere cannot pass for
	 * it.
	 */
	static final String REFUSED = "Leader-Election-Refused";

	static final String PREFIX = "X-Forwarded-Prefix";

	private static final List<String> OF_ONE_CONNECTION = List.of("Connection", "Keep-Alive", "Proxy-Connection",
			"Proxy-Authenticate", "Proxy-Authorization", "TE", "Trailer", "Transfer-Encoding", "Upgrade",
			"HTTP2-Settings");

	private Headers() {
	}

	static Map<String, List<String>> none() {
		return new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
	}

	static Map<String, List<String>> endToEnd(Map<String, List<String>> headers) {
		Map<String, List<String>> kept = none();
		kept.putAll(headers);
		for (String names : kept.getOrDefault("Connection", List.of())) {
			List.of(StringUtils.tokenizeToStringArray(names, ",")).forEach(kept::remove);
		}
		OF_ONE_CONNECTION.forEach(kept::remove);
		return kept;
	}

}
