package io.leaderelection.jobs.rules;

import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The jobs' share of the notes that travel with the Lease.
 */
public final class JobNotes {

	/** With {@link #LONGEST_NAME}, this bounds what every renewal carries. */
	public static final int MOST_JOBS = 64;

	public static final int LONGEST_NAME = 200;

	/** A job that this replica lacks may be back after a rollout or a rollback. */
	public static final Duration KEPT_FOR = Duration.ofDays(30);

	private static final String PREFIX = "job/";

	private JobNotes() {
	}

	public static String key(String job) {
		return PREFIX + job;
	}

	public static Optional<Progress> read(Map<String, String> notes, String job) {
		return Optional.ofNullable(notes.get(key(job))).flatMap(ProgressFormat::parse);
	}

	/** The keys of the notes to drop, on jobs that this replica lacks. */
	public static Set<String> abandoned(Map<String, String> notes, Set<String> jobs, Instant now) {
		Map<String, Instant> others = new HashMap<>();
		notes.forEach((key, text) -> {
			if (key.startsWith(PREFIX) && !jobs.contains(key.substring(PREFIX.length()))) {
				others.put(key, ProgressFormat.parse(text).map(Progress::next).orElse(Instant.EPOCH));
			}
		});
		Set<String> kept = others.entrySet()
			.stream()
			.filter((other) -> other.getValue().isAfter(now.minus(KEPT_FOR)))
			.sorted(Map.Entry.<String, Instant>comparingByValue(Comparator.reverseOrder())
				.thenComparing(Map.Entry.comparingByKey()))
			.limit(MOST_JOBS)
			.map(Map.Entry::getKey)
			.collect(Collectors.toSet());
		others.keySet().removeAll(kept);
		return Set.copyOf(others.keySet());
	}

}
