package io.leaderelection.election.actuate;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

import io.leaderelection.LeadershipRevokedEvent.Reason;
import io.leaderelection.Term;
import io.leaderelection.election.context.Feature;
import io.leaderelection.election.driver.Election;
import io.leaderelection.election.driver.ElectionObserver;
import io.leaderelection.election.rules.ElectionSettings;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.search.Search;
import org.jspecify.annotations.Nullable;

/**
 * The election's meters.
 */
public final class ElectionMetrics implements ElectionObserver, MeterBinder {

	/** Why a term begins or ends. */
	public static final List<String> REASONS = List.of("granted", "shutdown", "stepped_down", "lost");

	private final Election election;

	private final List<Feature> features;

	private final Map<MeterRegistry, Meters> bound = new ConcurrentHashMap<>();

	private final List<MeterRegistry> registries = new ArrayList<>();

	/** Known once the election has started. */
	private @Nullable String lease;

	public ElectionMetrics(Election election, List<Feature> features) {
		this.features = features;
		this.election = election;
	}

	@Override
	public synchronized void bindTo(MeterRegistry registry) {
		this.registries.add(registry);
		if (this.lease != null) {
			register(registry, this.lease);
		}
	}

	@Override
	public synchronized void started(ElectionSettings settings, Inbox inbox) {
		String former = this.lease;
		if (settings.lease().equals(former)) {
			return;
		}
		this.lease = settings.lease();
		for (MeterRegistry registry : this.registries) {
			if (former != null) {
				Search.in(registry)
					.name((name) -> name.startsWith("leader.election."))
					.tag("lease", former)
					.meters()
					.forEach(registry::remove);
			}
			register(registry, settings.lease());
		}
	}

	private void register(MeterRegistry registry, String lease) {
		Tags tags = Tags.of("lease", lease);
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
		Gauge.builder("leader.election.tasks.failing", this.election, (election) -> election.failingTasks().size())
			.description("Tasks that have failed here, and have not run well since")
			.tags(tags)
			.register(registry);
		List<Feature.Meters> ofFeatures = this.features
			.stream().<Feature.Meters>flatMap((feature) -> feature.meters().stream()).toList();
		ofFeatures.forEach((meters) -> meters.register(registry, tags));
		Map<String, Counter> transitions = new HashMap<>();
		for (String reason : REASONS) {
			transitions.put(reason,
					Counter.builder("leader.election.transitions")
						.description("Terms begun and ended")
						.tags(tags)
						.tag("reason", reason)
						.register(registry));
		}
		this.bound.put(registry,
				new Meters(transitions,
						Timer.builder("leader.election.renewal.latency")
							.description("Duration of successful renewals")
							.tags(tags)
							.register(registry),
						Counter.builder("leader.election.renewal.failures")
							.description("Renewal attempts that failed")
							.tags(tags)
							.register(registry),
						ofFeatures));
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
		this.bound.values().forEach((meters) -> Objects.requireNonNull(meters.transitions().get(reason)).increment());
	}

	@Override
	public void renewed(Duration latency, boolean success) {
		for (Meters meters : this.bound.values()) {
			if (success) {
				meters.latency().record(latency);
			}
			else {
				meters.failures().increment();
			}
		}
	}

	/** Keeps the features' too, since a registry holds what a gauge reads only weakly. */
	private record Meters(Map<String, Counter> transitions, Timer latency, Counter failures,
			List<Feature.Meters> ofFeatures) {
	}

}
