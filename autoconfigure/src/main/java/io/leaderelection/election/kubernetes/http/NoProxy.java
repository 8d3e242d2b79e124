package io.leaderelection.election.kubernetes.http;

import java.net.URI;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import io.fabric8.kubernetes.client.utils.IpAddressMatcher;
import org.jspecify.annotations.Nullable;

/**
 * Reads NO_PROXY. What fabric8 matches is matched, so that the election goes the way of
 * the application's client. So are the wildcards, spaces and ports that it refuses.
 */
final class NoProxy {

	private static final Pattern ADDRESSES = Pattern.compile(
			"\\d{1,3}(\\.\\d{1,3}){3}(/([12]?\\d|3[012]))?|[a-f\\d]*(:[a-f\\d]*){2,7}(/(\\d\\d?|1[01]\\d|12[0-8]))?");

	private NoProxy() {
	}

	static boolean exempts(String @Nullable [] entries, URI server) {
		return entries != null
				&& Stream.of(entries).anyMatch((entry) -> matches(entry.strip().toLowerCase(Locale.ROOT), server));
	}

	private static boolean matches(String entry, URI server) {
		String host = server.getHost().toLowerCase(Locale.ROOT);
		int port = (server.getPort() != -1) ? server.getPort() : (server.getScheme().equals("https") ? 443 : 80);
		String pattern = entry.replaceFirst("^https?://", "")
			.replaceFirst("^([^:]+|\\[.*]):" + port + "$", "$1")
			.replaceAll("[\\[\\]]", "");
		if (ADDRESSES.matcher(pattern).matches()) {
			return new IpAddressMatcher(pattern).matches(host);
		}
		if (pattern.endsWith(".*")) {
			return host.startsWith(pattern.substring(0, pattern.length() - 1));
		}
		return host.endsWith(pattern.replaceFirst("^\\*", ""));
	}

}
