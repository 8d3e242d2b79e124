package io.leaderelection.jobs.driver.keyed;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;

import io.leaderelection.election.rules.Timings;
import io.leaderelection.jobs.rules.keyed.Key;
import io.leaderelection.jobs.rules.keyed.KeyRange;
import org.jspecify.annotations.Nullable;

/**
 * Asks for a job's keys: whenever it gets a range, and then regularly while it has any.
 * <p>
 * An answer serves only the sweeps that were there before the question. An older one
 * could lack a key that the last owner knew, whose due time the sweep would then pass.
 */
final class KeyReader {

	private final SweptJob job;

	private final KeyDispatcher dispatcher;

	private final Timings timings;

	/** Counts the readings that were planned. Only the latest takes place. */
	private final AtomicLong plans = new AtomicLong();

	KeyReader(SweptJob job, KeyDispatcher dispatcher, Timings timings) {
		this.job = job;
		this.dispatcher = dispatcher;
		this.timings = timings;
	}

	void readNow() {
		plan(this.plans.incrementAndGet(), Duration.ZERO);
	}

	private void plan(long plan, Duration delay) {
		this.job.keys().afterOnReader(delay, () -> {
			if (plan == this.plans.get()) {
				read(plan);
			}
		});
	}

	private void read(long plan) {
		List<OwnedSweep> sweeps = this.dispatcher.sweepsThatGoOn();
		if (sweeps.isEmpty()) {
			return;
		}
		List<Key> keys = ask(sweeps);
		if (keys != null) {
			sweeps.forEach((owned) -> this.dispatcher.setKeys(owned, keys));
		}
		Duration usual = this.job.refreshEvery();
		plan(plan,
				(keys != null) ? usual : Collections.min(List.of(usual, Duration.ofNanos(this.timings.headStart()))));
	}

	private @Nullable List<Key> ask(List<OwnedSweep> sweeps) {
		NavigableMap<Long, KeyRange> ranges = new TreeMap<>();
		sweeps.forEach((owned) -> ranges.put(owned.sweep.range().from(), owned.sweep.range()));
		Duration limit = Collections
			.max(List.of(this.job.refreshEvery(), Duration.ofNanos(this.timings.longestRequest())));
		Runnable disarm = this.job.runner()
			.workers()
			.interruptAfter(limit,
					() -> this.dispatcher.report(new TimeoutException("schedules() is interrupted, since it has taken "
							+ limit + ". If it needs longer, raise refreshEvery()")));
		try {
			return this.job.keys().read((position) -> {
				Map.Entry<Long, KeyRange> range = ranges.floorEntry(position);
				return range != null && range.getValue().contains(position);
			}, this.dispatcher::report);
		}
		catch (Throwable ex) {
			if (sweeps.stream().anyMatch(OwnedSweep::goesOn)) {
				this.dispatcher.report(ex);
			}
			return null;
		}
		finally {
			disarm.run();
		}
	}

}
