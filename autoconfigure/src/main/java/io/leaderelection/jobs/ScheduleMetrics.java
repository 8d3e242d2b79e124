package io.leaderelection.jobs;

import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

import io.leaderelection.election.actuate.MicrometerWorkMonitor;
import io.leaderelection.election.driver.ElectionObserver;
import io.leaderelection.election.rules.ElectionSettings;
import io.leaderelection.election.scope.WorkMonitor.Incident;
import io.leaderelection.election.scope.WorkMonitor.Kind;
import io.leaderelection.jobs.rules.Progress;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.binder.MeterBinder;
import org.jspecify.annotations.Nullable;

/**
 * The meters of scheduled jobs. The gauges follow the Lease, so they agree on all
 * replicas and survive a restart.
 */
public final class ScheduleMetrics implements ElectionObserver, MeterBinder {

	private final ScheduleReport schedules;

	private final Map<MeterRegistry, List<Meter>> gauges = new HashMap<>();

	/** Known once the election has started. */
	private @Nullable String lease;

	public ScheduleMetrics(ScheduleReport schedules) {
		this.schedules = schedules;
	}

	@Override
	public synchronized void bindTo(MeterRegistry registry) {
		this.gauges.put(registry, (this.lease != null) ? register(registry, this.lease) : List.of());
	}

	@Override
	public synchronized void started(ElectionSettings settings, Inbox inbox) {
		this.lease = settings.lease();
		this.gauges.replaceAll((registry, former) -> {
			former.forEach(registry::remove);
			return register(registry, settings.lease());
		});
	}

	private List<Meter> register(MeterRegistry registry, String lease) {
		List<Meter> registered = new ArrayList<>();
		for (String job : this.schedules.jobs()) {
			Tags tags = Tags.of("lease", lease, "name", job);
			registered.add(timeSince("leader.election.schedule.overdue", job, ScheduleMetrics::owedSince)
				.description("Time since the oldest unfinished run was due")
				.tags(tags)
				.register(registry));
			registered.add(timeSince("leader.election.schedule.success.age", job, Progress::succeededAt)
				.description("Time since a run last succeeded on any replica")
				.tags(tags)
				.register(registry));
			// No counter, since a new process gives a run up before its first scrape.
			registered.add(timeSince("leader.election.schedule.given.up.age", job,
					(progress) -> progress.history().givenUpAt())
				.description("Time since a run was last given up for killing its replicas")
				.tags(tags)
				.register(registry));
			if (this.schedules.isKeyed(job)) {
				registered.add(Gauge
					.builder("leader.election.schedule.failed.keys", this.schedules, (report) -> report.failedKeys(job))
					.description("Keys whose latest attempt has failed, on any replica")
					.tags(tags)
					.register(registry));
			}
			// Prometheus sees no increase in a counter that first appears at 1.
			for (Incident incident : List.of(Incident.CATCH_UP, Incident.SKIP, Incident.FAILURE)) {
				MicrometerWorkMonitor.counter(registry, lease, incident, Kind.SCHEDULED, job);
			}
		}
		return registered;
	}

	/** A job that is paused owes nothing, however long it stays so. */
	private static Instant owedSince(Progress progress) {
		return (progress.held() && !progress.tries().running()) ? Progress.NEVER : progress.next();
	}

	private TimeGauge.Builder<ScheduleReport> timeSince(String name, String job,
			Function<Progress, @Nullable Instant> time) {
		return TimeGauge.builder(name, this.schedules, TimeUnit.MILLISECONDS,
				(report) -> report.progress(job)
					.map(time)
					.map((since) -> (double) Math.max(0, report.timeSince(since).toMillis()))
					.orElse(Double.NaN));
	}

}
