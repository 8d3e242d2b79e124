package io.leaderelection.simulation;

import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

import io.leaderelection.Term;
import io.leaderelection.election.rules.Urgency;
import io.leaderelection.election.scope.TermWork;
import io.leaderelection.election.scope.WorkPermit;
import io.leaderelection.jobs.driver.Attempt;
import io.leaderelection.jobs.driver.FixedJob;
import io.leaderelection.jobs.driver.FixedScheduler;
import io.leaderelection.jobs.driver.JobListener;
import io.leaderelection.jobs.driver.JobRunner;
import io.leaderelection.jobs.driver.Workers;
import io.leaderelection.jobs.rules.CatchUp;
import io.leaderelection.jobs.rules.JobRules;
import io.leaderelection.jobs.rules.Orders;
import io.leaderelection.jobs.rules.Retries;
import io.leaderelection.jobs.rules.Timetable;

/**
 * The fixed jobs of a {@link JobSimulation}, and what must hold for their orders.
 */
final class OrderAudit {

	/** Runs only by order. */
	static final String MANUAL = "export";

	static final String PERIODIC = "report";

	/** Makes up each time, and gets the orders to rerun. */
	static final String NIGHTLY = "invoices";

	/** In milliseconds. */
	static final long LONGEST_RUN = 1500;

	private final JobSimulation simulation;

	private final World world;

	private final Set<Instant> orderedRuns = new HashSet<>();

	private final NightlyAudit nightly;

	private int orders;

	private long lastOrderAt = -1;

	private long lastSettledStart = -1;

	private long lastPeriodicDue;

	OrderAudit(JobSimulation simulation) {
		this.simulation = simulation;
		this.world = simulation.world;
		this.nightly = new NightlyAudit(simulation);
	}

	FixedScheduler scheduler(JobReplica replica) {
		return new FixedScheduler(replica.election, Set.of(), Set.of(KeyAudit.JOB),
				(onBreakdown) -> List.of(job(replica, MANUAL, (time) -> Instant.parse("2999-01-01T00:00:00Z")),
						job(replica, PERIODIC, (time) -> Instant.ofEpochSecond((time.getEpochSecond() / 7 + 1) * 7)),
						job(replica, NIGHTLY, NightlyAudit::after)));
	}

	private FixedJob job(JobReplica replica, String name, UnaryOperator<Instant> times) {
		Code code = new Code(replica, name);
		return new FixedJob(new JobRunner(name, true, code, code), new JobRules(new Timetable.Calendar(times, null),
				Retries.NONE, name.equals(NIGHTLY) ? CatchUp.EACH : CatchUp.ONCE), null, Runnable::run, () -> false);
	}

	void order() {
		this.lastOrderAt = this.world.now();
		this.simulation.server.order(Orders.runKey(MANUAL), (former) -> Integer.toString(++this.orders));
		this.nightly.order();
	}

	/** Returns how many runs were ordered. */
	int close(long owedUntil) {
		KeyAudit audit = this.simulation.keys;
		audit.require(this.lastSettledStart >= this.lastOrderAt, "an order is lost");
		audit.require(this.orderedRuns.size() <= this.orders, "an order is carried out twice");
		audit.require(this.lastPeriodicDue >= owedUntil, "a job has stopped running");
		return this.orderedRuns.size() + this.nightly.close(owedUntil);
	}

	private final class Code implements Workers, JobListener {

		private final JobReplica replica;

		private final String job;

		private int rests;

		Code(JobReplica replica, String job) {
			this.replica = replica;
			this.job = job;
		}

		@Override
		public Instant now() {
			return Instant.ofEpochMilli(this.replica.wallMillis());
		}

		@Override
		public void after(Duration delay, Runnable action) {
			int restsBefore = this.rests;
			this.replica.later(delay.toNanos(), () -> {
				if (this.rests == restsBefore) {
					action.run();
				}
			});
		}

		@Override
		public void rest() {
			this.rests++;
		}

		@Override
		public WorkPermit admit(TermWork work) {
			return work.admit("the job", Urgency.LOSS, () -> {
			});
		}

		@Override
		public Runnable interruptAfter(Duration timeout, Runnable first) {
			throw new AssertionError("no job here has a time-out");
		}

		@Override
		public void run(Attempt attempt, Term term, Consumer<Throwable> ended) {
			Instant due = attempt.due();
			World world = this.replica.world;
			long startedAt = world.now();
			world.note(this.replica, "starts " + this.job, due);
			if (this.job.equals(MANUAL)) {
				OrderAudit.this.orderedRuns.add(due);
			}
			else if (this.job.equals(NIGHTLY)) {
				OrderAudit.this.nightly.started(due);
			}
			else {
				OrderAudit.this.lastPeriodicDue = due.toEpochMilli();
				this.replica.simulation.pause.started(this.replica, due.toEpochMilli(), this.replica.election.work(),
						false);
			}
			this.replica.later(world.between(0, LONGEST_RUN * World.MILLI), () -> {
				settle(startedAt, due, term.isValid());
				ended.accept(null);
			});
		}

		@Override
		public void givenUp(String key, Instant due, Instant next) {
			settle(this.replica.world.now(), due, true);
		}

		private void settle(long startedAt, Instant due, boolean inTerm) {
			if (this.job.equals(NIGHTLY) && inTerm) {
				OrderAudit.this.nightly.finished(due, this.replica);
			}
			if (this.job.equals(MANUAL)) {
				OrderAudit.this.lastSettledStart = startedAt;
			}
		}

	}

}
