package io.leaderelection.jobs.rules.keyed;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

import org.jspecify.annotations.Nullable;

/**
 * An order to run one key now. A job's orders are a list in one annotation, and count
 * once each, because their serials grow and a span has the last one that was taken.
 *
 * @param serial the time at which it was given, or more
 */
public record KeyOrder(long serial, String key) {

	/** So many can wait to be taken. */
	public static final int MOST_WAITING = 100;

	private static final int LONGEST_KEY = 256;

	private static final Pattern FORM = Pattern.compile("([1-9][0-9]{0,13}):((?:[^%]|%\\p{XDigit}{2})*+)");

	/** Those that can be read, oldest first. */
	public static List<KeyOrder> parse(@Nullable String text) {
		return Stream.of(Objects.requireNonNullElse(text, "").split(" ", -1))
			.map(FORM::matcher)
			.filter(Matcher::matches)
			.map((form) -> new KeyOrder(Long.parseLong(form.group(1)),
					URLDecoder.decode(form.group(2), StandardCharsets.UTF_8)))
			.sorted(Comparator.comparingLong(KeyOrder::serial))
			.toList();
	}

	/**
	 * Adds an order to a stored list, and drops those that have been taken.
	 * @throws IllegalStateException if too many wait
	 */
	public static String append(@Nullable String text, String key, KeyedProgress stored, long now) {
		List<KeyOrder> orders = new ArrayList<>(parse(text));
		long last = LongStream
			.concat(orders.stream().mapToLong(KeyOrder::serial),
					stored.spans().stream().mapToLong((span) -> span.status().orders()))
			.max()
			.orElse(0);
		orders.removeIf((order) -> order.isTakenIn(stored));
		if (orders.size() >= MOST_WAITING) {
			throw new IllegalStateException(
					MOST_WAITING + " orders to run wait for their keys' owners already. Try again later");
		}
		orders.add(new KeyOrder(Math.max(now, last + 1), key));
		return orders.stream().map((order) -> order.serial + ":" + encode(order.key)).collect(Collectors.joining(" "));
	}

	/** Refuses a key that no order can name. */
	public static void check(String key) {
		if (encode(key).length() > LONGEST_KEY) {
			throw new IllegalArgumentException(
					"The key of an order can have " + LONGEST_KEY + " characters, once URL-encoded");
		}
	}

	private static String encode(String key) {
		return URLEncoder.encode(key, StandardCharsets.UTF_8);
	}

	private boolean isTakenIn(KeyedProgress stored) {
		long position = KeyRange.positionOf(this.key);
		return stored.spans()
			.stream()
			.anyMatch((span) -> span.range().contains(position) && span.status().orders() >= this.serial);
	}

}
