package io.leaderelection.forwarding.http;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Predicate;

import org.jspecify.annotations.Nullable;

import org.springframework.util.StringUtils;

/**
 * The header lines of a message, in their order.
 */
public final class Headers {

	private final List<Map.Entry<String, String>> lines = new ArrayList<>();

	/** Whether a header speaks of the connection, and not of the message. */
	public static boolean isOfOneConnection(String name) {
		return switch (name.toLowerCase(Locale.ROOT)) {
			case "connection", "keep-alive", "proxy-connection", "te", "trailer", "transfer-encoding", "upgrade",
					"http2-settings", "expect" ->
				true;
			default -> false;
		};
	}

	public Headers add(String name, String value) {
		this.lines.add(Map.entry(name, value));
		return this;
	}

	public Headers addAll(Headers others) {
		this.lines.addAll(others.lines);
		return this;
	}

	public Headers set(String name, String value) {
		this.lines.removeIf((line) -> line.getKey().equalsIgnoreCase(name));
		return add(name, value);
	}

	/** A copy with only the names that pass. */
	public Headers only(Predicate<String> names) {
		Headers copy = new Headers();
		for (Map.Entry<String, String> line : this.lines) {
			if (names.test(line.getKey())) {
				copy.lines.add(line);
			}
		}
		return copy;
	}

	public @Nullable String first(String name) {
		for (Map.Entry<String, String> line : this.lines) {
			if (line.getKey().equalsIgnoreCase(name)) {
				return line.getValue();
			}
		}
		return null;
	}

	public List<String> all(String name) {
		List<String> values = new ArrayList<>();
		only(name::equalsIgnoreCase).forEach((same, value) -> values.add(value));
		return values;
	}

	public List<String> names() {
		List<String> names = new ArrayList<>();
		forEach((name, value) -> {
			if (names.stream().noneMatch(name::equalsIgnoreCase)) {
				names.add(name);
			}
		});
		return Collections.unmodifiableList(names);
	}

	/** Whether a header's comma-separated values include this one. */
	public boolean lists(String name, String token) {
		for (String value : all(name)) {
			for (String each : StringUtils.tokenizeToStringArray(value, ",")) {
				if (each.equalsIgnoreCase(token)) {
					return true;
				}
			}
		}
		return false;
	}

	public void forEach(BiConsumer<String, String> action) {
		this.lines.forEach((line) -> action.accept(line.getKey(), line.getValue()));
	}

}
