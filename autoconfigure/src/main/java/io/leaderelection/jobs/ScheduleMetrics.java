package io.leaderelection.jobs;

import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

import io.leaderelection.election.actuate.MicrometerWorkMonitor;
import io.leaderelection.election.context.Feature;
import io.leaderelection.election.scope.WorkMonitor.Incident;
import io.leaderelection.election.scope.WorkMonitor.Kind;
import io.leaderelection.jobs.rules.Progress;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import org.jspecify.annotations.Nullable;

/**
 * The meters of a scheduled job. The gauges follow the Lease, so they agree on all
 * replicas and survive a restart.
 */
record ScheduleMetrics(ScheduleReport schedules, String job) implements Feature.Meters {

	@Override
	public void register(MeterRegistry registry, Tags lease) {
		Tags tags = lease.and("name", this.job);
		timeSince("leader.election.schedule.overdue", ScheduleMetrics::owedSince)
			.description("Time since the oldest unfinished run was due")
			.tags(tags)
			.register(registry);
		timeSince("leader.election.schedule.success.age", Progress::succeededAt)
			.description("Time since a run last succeeded on any replica")
			.tags(tags)
			.register(registry);
		// No counter, since a new process gives a run up before its first scrape.
		timeSince("leader.election.schedule.given.up.age", (progress) -> progress.history().givenUpAt())
			.description("Time since a run was last given up for killing its replicas")
			.tags(tags)
			.register(registry);
		if (this.schedules.isKeyed(this.job)) {
			Gauge
				.builder("leader.election.schedule.failed.keys", this.schedules,
						(report) -> report.failedKeys(this.job))
				.description("Keys whose latest attempt has failed, on any replica")
				.tags(tags)
				.register(registry);
		}
		// Prometheus sees no increase in a counter that first appears at 1.
		for (Incident incident : List.of(Incident.CATCH_UP, Incident.SKIP, Incident.FAILURE)) {
			MicrometerWorkMonitor.counter(registry, lease, incident, Kind.SCHEDULED, this.job);
		}
	}

	/** A job that is paused owes nothing, however long it stays so. */
	private static Instant owedSince(Progress progress) {
		return (progress.held() && !progress.tries().running()) ? Progress.NEVER : progress.next();
	}

	private TimeGauge.Builder<ScheduleReport> timeSince(String name, Function<Progress, @Nullable Instant> time) {
		return TimeGauge.builder(name, this.schedules, TimeUnit.MILLISECONDS,
				(report) -> report.progress(this.job)
					.map(time)
					.map((since) -> (double) Math.max(0, report.timeSince(since).toMillis()))
					.orElse(Double.NaN));
	}

}
