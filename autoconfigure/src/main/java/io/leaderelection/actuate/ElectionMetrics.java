package io.leaderelection.actuate;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.MeterBinder;

import io.leaderelection.LeadershipRevokedEvent.Reason;
import io.leaderelection.Term;
import io.leaderelection.runtime.Election;
import io.leaderelection.runtime.ElectionObserver;

/**
 * The election's meters.
 */
public final class ElectionMetrics implements ElectionObserver, MeterBinder {

	private final Election election;

	private final List<Meters> bound = new CopyOnWriteArrayList<>();

	public ElectionMetrics(Election election) {
		this.election = election;
	}

	@Override
	public void bindTo(MeterRegistry registry) {
		Tags tags = Tags.of("lease", this.election.settings().lease());
		Gauge.builder("leader.election.leader", this.election, (election) -> election.isLeader() ? 1 : 0)
			.description("1 on the leader, 0 on followers")
			.tags(tags)
			.register(registry);
		TimeGauge
			.builder("leader.election.renewal.age", this.election, TimeUnit.MILLISECONDS,
					(election) -> election.renewalAge().map((age) -> (double) age.toMillis()).orElse(Double.NaN))
			.description("Time since this replica saw the Lease renewed")
			.tags(tags)
			.register(registry);
		Map<String, Counter> transitions = new HashMap<>();
		for (String reason : List.of("granted", "shutdown", "stepped_down", "lost")) {
			transitions.put(reason,
					Counter.builder("leader.election.transitions")
						.description("Terms begun and ended")
						.tags(tags)
						.tag("reason", reason)
						.register(registry));
		}
		this.bound.add(new Meters(transitions,
				Timer.builder("leader.election.renewal.latency")
					.description("Duration of successful renewals")
					.tags(tags)
					.register(registry),
				Counter.builder("leader.election.renewal.failures")
					.description("Renewal attempts that failed")
					.tags(tags)
					.register(registry)));
	}

	@Override
	public void granted(Term term) {
		count("granted");
	}

	@Override
	public void revoked(Term term, Reason reason, String cause) {
		count(reason.name().toLowerCase(Locale.ROOT));
	}

	private void count(String reason) {
		this.bound.forEach((meters) -> Objects.requireNonNull(meters.transitions().get(reason)).increment());
	}

	@Override
	public void renewed(Duration latency, boolean success) {
		for (Meters meters : this.bound) {
			if (success) {
				meters.latency().record(latency);
			}
			else {
				meters.failures().increment();
			}
		}
	}

	private record Meters(Map<String, Counter> transitions, Timer latency, Counter failures) {
	}

}
