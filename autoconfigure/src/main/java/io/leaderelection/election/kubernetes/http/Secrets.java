package io.leaderelection.election.kubernetes.http;

import java.util.regex.Pattern;

/**
 * Takes credentials out of text that others wrote, such as a proxy's error page that
 * repeats the request.
 */
final class Secrets {

	private static final Pattern HEADER = Pattern.compile("\\b(Bearer|Basic) +(?![a-z]{1,16}(?:\\s|$))[^\\s\"'<]+");

	private static final Pattern USER_INFO = Pattern.compile("://[^/\\s]*@");

	private Secrets() {
	}

	static String hide(String text) {
		return USER_INFO.matcher(HEADER.matcher(text).replaceAll("$1 ***")).replaceAll("://***@");
	}

}
