package io.leaderelection.election.support;

import java.util.regex.Pattern;

/**
 * Makes text that others wrote fit for one log line.
 */
public final class LogText {

	private static final int LIMIT = 600;

	private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}]");

	private LogText() {
	}

	public static String of(String text) {
		String shown = (text.length() > LIMIT) ? text.substring(0, LIMIT) + "..." : text;
		return CONTROL.matcher(shown).replaceAll("?");
	}

}
