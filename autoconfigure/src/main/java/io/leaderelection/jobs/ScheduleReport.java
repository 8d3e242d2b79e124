package io.leaderelection.jobs;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;

import io.leaderelection.election.context.Feature;
import io.leaderelection.jobs.rules.Progress;
import org.jspecify.annotations.Nullable;

/**
 * The progress of this replica's scheduled jobs, whoever runs them. It reads memory only.
 */
final class ScheduleReport implements Feature.Report {

	private final Function<String, Optional<Progress>> progress;

	private final Supplier<List<String>> jobs;

	private final Function<String, OptionalInt> failedKeys;

	private final InstantSource clock;

	ScheduleReport(Supplier<List<String>> jobs, Function<String, Optional<Progress>> progress,
			Function<String, OptionalInt> failedKeys, InstantSource clock) {
		this.failedKeys = failedKeys;
		this.clock = clock;
		this.progress = progress;
		this.jobs = jobs;
	}

	List<String> jobs() {
		return this.jobs.get();
	}

	/** By the clock that the jobs go by. */
	Duration timeSince(Instant time) {
		return Duration.between(time, this.clock.instant());
	}

	/** Empty until a leader has seen the job. */
	Optional<Progress> progress(String job) {
		return this.progress.apply(job);
	}

	/** Empty for a job that has no keys. */
	OptionalInt failedKeys(String job) {
		return this.failedKeys.apply(job);
	}

	@Override
	public Map<String, Object> endpointDetails() {
		Map<String, Map<String, String>> details = new TreeMap<>();
		jobs().forEach((job) -> details.put(job, progress(job).map(ScheduleReport::describe).orElse(Map.of())));
		return details.isEmpty() ? Map.of() : Map.of("schedules", details);
	}

	private static Map<String, String> describe(Progress progress) {
		Map<String, String> times = new LinkedHashMap<>();
		Progress.Run last = progress.last();
		if (last != null) {
			put(times, "lastRun", last.due());
			put(times, "lastRunEnded", last.endedAt());
		}
		put(times, "lastSuccess", progress.succeededAt());
		put(times, "nextRun", progress.next());
		put(times, "nextRunStarted", progress.startedAt());
		return times;
	}

	// As text, since not every JSON library is set up for an Instant.
	private static void put(Map<String, String> times, String name, @Nullable Instant time) {
		if (time != null && !time.equals(Progress.NEVER)) {
			times.put(name, time.toString());
		}
	}

}
