package io.leaderelection.jobs.rules;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

import io.leaderelection.jobs.rules.Progress.History;
import io.leaderelection.jobs.rules.Progress.Run;
import io.leaderelection.jobs.rules.Progress.Unfinished;
import org.jspecify.annotations.Nullable;

/**
 * The stored form of a job's {@link Progress}. Every later release must read it.
 * <p>
 * A leader on 0.2.0 knows the first five fields, and drops the others when it writes. So
 * to lose one of those must cost no run.
 */
public final class ProgressFormat {

	private ProgressFormat() {
	}

	public static String text(Progress progress) {
		Run last = progress.last();
		Fault fault = progress.history().fault();
		AttemptCounts tries = progress.tries();
		Map<String, @Nullable Object> fields = new LinkedHashMap<>();
		fields.put("next", progress.next());
		fields.put("started", progress.startedAt());
		fields.put("last", (last != null) ? last.due() : null);
		fields.put("ended", (last != null) ? last.endedAt() : null);
		fields.put("succeeded", progress.succeededAt());
		fields.put("retried", (last != null) ? last.attempts() - 1 : 0);
		fields.put("attempts", tries.count());
		fields.put("failures", tries.failures());
		fields.put("deaths", tries.deaths());
		fields.put("running", tries.running());
		fields.put("retry", tries.retryAt());
		fields.put("ordered", progress.isOrdered());
		fields.put("held", progress.held());
		fields.put("givenUp", progress.history().givenUpAt());
		fields.put("failed", (fault != null) ? fault.at() : null);
		fields.put("error", (fault != null) ? URLEncoder.encode(fault.text(), StandardCharsets.UTF_8) : null);
		fields.values().removeIf((value) -> value == null || value.equals(0) || value.equals(false));
		return fields.entrySet()
			.stream()
			.map((field) -> field.getKey() + "=" + field.getValue())
			.collect(Collectors.joining(" "));
	}

	/** Empty if the text is unreadable. Fields that it does not know are passed over. */
	public static Optional<Progress> parse(String text) {
		Map<String, String> fields = new HashMap<>();
		for (String field : text.split(" ", -1)) {
			String[] parts = field.split("=", 2);
			fields.put(parts[0], parts[parts.length - 1]);
		}
		try {
			return Optional.ofNullable(time(fields.get("next")))
				.map((next) -> new Progress(next, unfinished(fields), Boolean.parseBoolean(fields.get("held")),
						history(fields)));
		}
		catch (DateTimeParseException | IllegalArgumentException ex) {
			return Optional.empty();
		}
	}

	private static @Nullable Unfinished unfinished(Map<String, String> fields) {
		Instant startedAt = time(fields.get("started"));
		AttemptCounts tries = new AttemptCounts(count(fields.get("attempts")), count(fields.get("failures")),
				count(fields.get("deaths")), Boolean.parseBoolean(fields.get("running")), time(fields.get("retry")));
		return (startedAt != null) ? new Unfinished(startedAt, tries, Boolean.parseBoolean(fields.get("ordered")))
				: null;
	}

	private static History history(Map<String, String> fields) {
		Instant due = time(fields.get("last"));
		Instant endedAt = time(fields.get("ended"));
		Instant failedAt = time(fields.get("failed"));
		String error = URLDecoder.decode(fields.getOrDefault("error", ""), StandardCharsets.UTF_8);
		return new History(
				(due != null && endedAt != null) ? new Run(due, endedAt, count(fields.get("retried")) + 1) : null,
				time(fields.get("succeeded")), (failedAt != null) ? new Fault(failedAt, error) : null,
				time(fields.get("givenUp")));
	}

	private static int count(@Nullable String text) {
		int count = (text != null) ? Integer.parseInt(text) : 0;
		if (count < 0 || count > Integer.MAX_VALUE / 2) {
			throw new NumberFormatException("Out of range");
		}
		return count;
	}

	private static @Nullable Instant time(@Nullable String text) {
		Instant time = (text != null) ? Instant.parse(text) : null;
		// Arithmetic on a time that somebody has edited must not overflow.
		if (time != null && (time.isBefore(Instant.EPOCH) || time.isAfter(Progress.NEVER))) {
			throw new DateTimeParseException("Out of range", time.toString(), 0);
		}
		return time;
	}

}
