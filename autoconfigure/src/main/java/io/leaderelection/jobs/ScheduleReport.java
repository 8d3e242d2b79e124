package io.leaderelection.jobs;

import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

import io.leaderelection.election.context.Feature;
import io.leaderelection.election.driver.Election;
import io.leaderelection.jobs.driver.FixedScheduler;
import io.leaderelection.jobs.rules.JobNotes;
import io.leaderelection.jobs.rules.Progress;
import org.jspecify.annotations.Nullable;

/**
 * The progress of this replica's scheduled jobs, whoever runs them. It reads memory only.
 */
public final class ScheduleReport implements Feature.Report {

	private final Election election;

	private final ScheduledBeans beans;

	/** Absent until the election starts, as is the view. */
	private volatile @Nullable FixedScheduler scheduler;

	private volatile @Nullable KeyedView keyedView;

	ScheduleReport(Election election, ScheduledBeans beans) {
		this.election = election;
		this.beans = beans;
	}

	void scheduledBy(FixedScheduler latest) {
		this.scheduler = latest;
	}

	void sweptBy(KeyedView latest) {
		this.keyedView = latest;
	}

	List<String> jobs() {
		return this.beans.jobNames();
	}

	boolean isKeyed(String job) {
		return this.beans.keyed().containsKey(job);
	}

	/** By the clock that the jobs go by. */
	Duration timeSince(Instant time) {
		return Duration.between(time, this.election.platform().wallTime());
	}

	/** Empty until a leader has seen the job. */
	public Optional<Progress> progress(String job) {
		return isKeyed(job) ? keyedView().flatMap((view) -> view.summary(job)) : JobNotes.read(notes(), job);
	}

	Map<String, String> notes() {
		FixedScheduler current = this.scheduler;
		return (current != null) ? current.latestNotes() : this.election.notes();
	}

	int failedKeys(String job) {
		return isKeyed(job) ? keyedView().map((view) -> view.failedKeys(job)).orElse(0) : 0;
	}

	Optional<KeyedView> keyedView() {
		return Optional.ofNullable(this.keyedView);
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
