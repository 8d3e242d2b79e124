package io.leaderelection.jobs.rules;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.UUID;

import org.jspecify.annotations.Nullable;

/**
 * An order to run that has an annotation of its own, so that no other can replace it. It
 * stays until the leader removes it. A replica on 0.3.0 leaves it alone.
 *
 * @param name its key among the orders
 * @param job as {@link Orders#nameOf} gives it
 * @param due {@code null} for a run now
 */
public record RunOrder(String name, String job, @Nullable String key, @Nullable Instant due) {

	/** So many can wait for one job. */
	public static final int MOST_WAITING = 100;

	static final String PREFIX = "order/";

	public static RunOrder of(String id, String job, @Nullable String key, @Nullable Instant due) {
		return new RunOrder(PREFIX + id, Orders.nameOf(job), key, due);
	}

	/** Empty for any other kind of order, and for one that cannot be read. */
	static Optional<RunOrder> parse(String name, String text) {
		if (!name.startsWith(PREFIX)) {
			return Optional.empty();
		}
		String[] words = text.strip().split("\\s+", -1);
		String key = null;
		Instant due = null;
		try {
			for (int i = 1; i < words.length; i++) {
				String value = words[i].substring(words[i].indexOf('=') + 1);
				if (key == null && words[i].startsWith("key=")) {
					// A plus that somebody has typed is no space.
					key = URLDecoder.decode(value.replace("+", "%2B"), StandardCharsets.UTF_8);
				}
				else if (due == null && words[i].startsWith("due=")) {
					due = parseDue(value);
				}
				else {
					return Optional.empty();
				}
			}
		}
		catch (IllegalArgumentException ex) {
			return Optional.empty();
		}
		return Optional.of(new RunOrder(name, Orders.nameOf(words[0]), key, due));
	}

	/**
	 * Reads a due time as people write it.
	 * @throws IllegalArgumentException if it is none
	 */
	public static Instant parseDue(String text) {
		try {
			return checkedDue(OffsetDateTime.parse(text.strip()).toInstant());
		}
		catch (DateTimeParseException ex) {
			throw new IllegalArgumentException(
					"A due time needs a date, a time and an offset, as in 2027-01-31T02:30:00Z", ex);
		}
	}

	/** In whole milliseconds, as all due times are. */
	public static Instant checkedDue(Instant due) {
		if (due.isBefore(Instant.EPOCH) || !due.isBefore(Progress.NEVER)) {
			throw new IllegalArgumentException("A due time must be from 1970 to now, but is " + due);
		}
		return due.truncatedTo(ChronoUnit.MILLIS);
	}

	/** The annotation's value. */
	public String text() {
		return this.job
				+ ((this.key != null)
						? " key=" + URLEncoder.encode(this.key, StandardCharsets.UTF_8).replace("+", "%20") : "")
				+ ((this.due != null) ? " due=" + this.due : "");
	}

	/** Tells it from any other order, even one that reuses its name. */
	public String mark() {
		return UUID.nameUUIDFromBytes((this.name + " " + text()).getBytes(StandardCharsets.UTF_8)).toString();
	}

}
