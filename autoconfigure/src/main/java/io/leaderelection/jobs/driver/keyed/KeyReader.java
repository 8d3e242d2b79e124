package io.leaderelection.jobs.driver.keyed;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongPredicate;

import io.leaderelection.election.rules.Timings;
import io.leaderelection.election.scope.TermWork;
import io.leaderelection.election.scope.WorkPermit;
import io.leaderelection.jobs.rules.keyed.Key;
import io.leaderelection.jobs.rules.keyed.KeyRange;
import io.leaderelection.jobs.rules.keyed.Sweep;
import org.jspecify.annotations.Nullable;

/**
 * Asks for a job's keys: when it gets a range, at whole multiples of its period on the
 * wall clock, by order, and before it hands a range over.
 * <p>
 * An answer serves only the sweeps that were there before the question. An older one
 * could lack a key that the last owner knew, whose due time the sweep would then pass.
 */
final class KeyReader {

	/** A cache that is still loading, or a table that is being restored, is empty too. */
	private static final Duration DOUBTS_EMPTINESS_FOR = Duration.ofMinutes(10);

	private final SweptJob job;

	private final KeyDispatcher dispatcher;

	private final Timings timings;

	private final long period;

	/** Counts the readings that were planned. Only the latest takes place. */
	private final AtomicLong plans = new AtomicLong();

	private final AtomicLong readings = new AtomicLong();

	/** The permits of handovers that wait for the next reading. */
	private final Queue<WorkPermit> handovers = new ConcurrentLinkedQueue<>();

	private volatile long nextRegular = Sweep.NEVER;

	private long emptySince = Sweep.NEVER;

	private boolean toldOfDoubt;

	private @Nullable String lastProblem;

	KeyReader(SweptJob job, KeyDispatcher dispatcher, Timings timings) {
		this.job = job;
		this.dispatcher = dispatcher;
		this.timings = timings;
		this.period = Math.max(1, job.refreshEvery().toMillis());
	}

	/** The time of the regular reading, unless that has been waited for long enough. */
	long awaited(long now) {
		long next = this.nextRegular;
		return (now - Sweep.ANSWER_PATIENCE < next) ? next : Sweep.NEVER;
	}

	/** How many have begun. */
	long readings() {
		return this.readings.get();
	}

	void readNow() {
		plan(this.plans.incrementAndGet(), 0);
	}

	/**
	 * Only this owner can tell which keys are new, so a handover waits for one more
	 * answer. Called on the election's loop.
	 */
	void readBeforeHandover(TermWork work) {
		WorkPermit permit = (this.readings.get() > 0) ? work.adopt("the keys of the job " + this.job.name(), () -> {
		}) : null;
		if (permit != null) {
			this.handovers.add(permit);
			this.job.runner().workers().after(Duration.ofMillis(Sweep.ANSWER_PATIENCE), permit::close);
			readNow();
		}
	}

	private void plan(long plan, long at) {
		this.job.keys().afterOnReader(Duration.ofMillis(Math.max(0, at - this.dispatcher.now())), () -> {
			long early = at - this.dispatcher.now();
			// A timer drifts from the wall clock.
			if (plan == this.plans.get() && early > 0 && early <= this.period) {
				plan(plan, at);
			}
			else if (plan == this.plans.get()) {
				read(plan);
			}
		});
	}

	private void read(long plan) {
		List<WorkPermit> waiting = new ArrayList<>();
		for (WorkPermit permit = this.handovers.poll(); permit != null; permit = this.handovers.poll()) {
			waiting.add(permit);
		}
		long number = this.readings.incrementAndGet();
		List<OwnedSweep> sweeps = this.dispatcher.sweepsInAValidTerm();
		if (!sweeps.isEmpty()) {
			long asked = this.dispatcher.now();
			boolean served = serve(sweeps, asked);
			long now = this.dispatcher.now();
			// A slow source must have rests, in which nothing waits for it.
			long next = (((now - asked < this.period / 2) ? asked : now) / this.period + 1) * this.period;
			this.nextRegular = next;
			// An order is not refused on an answer that is not believed.
			this.dispatcher.readingEnded(doubtsEmptiness(asked) ? List.of() : sweeps, number);
			plan(plan, served ? next : Math.min(next, now + Duration.ofNanos(this.timings.headStart()).toMillis()));
		}
		waiting.forEach(WorkPermit::close);
	}

	/** Says whether all now go by a fresh answer. */
	private boolean serve(List<OwnedSweep> sweeps, long asked) {
		NavigableMap<Long, KeyRange> ranges = new TreeMap<>();
		sweeps.forEach((owned) -> ranges.put(owned.sweep.range().from(), owned.sweep.range()));
		AtomicBoolean any = new AtomicBoolean();
		List<Key> keys = ask(sweeps, (position) -> {
			any.setPlain(true);
			Map.Entry<Long, KeyRange> range = ranges.floorEntry(position);
			return range != null && range.getValue().contains(position);
		});
		if (keys == null) {
			return false;
		}
		this.emptySince = any.get() ? Sweep.NEVER : Math.min(this.emptySince, asked);
		boolean doubted = doubtsEmptiness(asked);
		boolean served = true;
		for (OwnedSweep owned : sweeps) {
			served &= this.dispatcher.setKeys(owned, keys, asked, doubted);
		}
		if (!served && !this.toldOfDoubt) {
			this.job.runner().listener().doubtsEmptiness(DOUBTS_EMPTINESS_FOR);
		}
		this.toldOfDoubt = !served;
		return served;
	}

	private boolean doubtsEmptiness(long asked) {
		return this.emptySince != Sweep.NEVER && asked - this.emptySince < DOUBTS_EMPTINESS_FOR.toMillis();
	}

	private @Nullable List<Key> ask(List<OwnedSweep> sweeps, LongPredicate wanted) {
		Duration limit = Collections
			.max(List.of(this.job.refreshEvery(), Duration.ofNanos(this.timings.longestRequest())));
		Runnable disarm = this.job.runner()
			.workers()
			.interruptAfter(limit,
					() -> this.dispatcher.report(new TimeoutException("schedules() is interrupted, since it has taken "
							+ limit + ". If it needs longer, raise refreshEvery()")));
		try {
			List<Throwable> problems = new ArrayList<>();
			List<Key> keys = this.job.keys().read(wanted, problems::add);
			tellOnce(problems.isEmpty() ? null : problems.get(0));
			return keys;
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

	/** A bad schedule is in each answer until somebody mends it. */
	private void tellOnce(@Nullable Throwable problem) {
		String text = (problem != null) ? problem.getMessage() : null;
		if (problem != null && !Objects.equals(text, this.lastProblem)) {
			this.dispatcher.note(problem);
			this.job.runner().listener().cannotSchedule(String.valueOf(text));
		}
		this.lastProblem = text;
	}

}
