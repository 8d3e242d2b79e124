package io.leaderelection.simulation;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

import io.leaderelection.Term;
import io.leaderelection.election.driver.Election;
import io.leaderelection.election.rules.Request;
import io.leaderelection.election.rules.Timings;
import io.leaderelection.election.rules.Urgency;
import io.leaderelection.election.scope.TermWork;
import io.leaderelection.election.scope.WorkPermit;
import io.leaderelection.jobs.driver.Attempt;
import io.leaderelection.jobs.driver.FixedJob;
import io.leaderelection.jobs.driver.FixedScheduler;
import io.leaderelection.jobs.driver.JobListener;
import io.leaderelection.jobs.driver.JobRunner;
import io.leaderelection.jobs.driver.Workers;

/**
 * A replica's scheduled job under the production {@link FixedScheduler}. A run may throw,
 * time out, give up in a drain, or ignore its interrupt, and one that is interrupted
 * returns normally.
 */
final class SimulatedWorker implements Workers, JobListener {

	private final StarterReplica replica;

	private final World world;

	private final ScheduleAudit audit;

	private Election election;

	/** The term of the latest run. */
	private Term ranIn;

	private boolean timedOut;

	/** How long the job had waited for what it is doing now. */
	private Duration waited = Duration.ZERO;

	/** Whether it has discarded the progress, and not written since. */
	private boolean afresh;

	private int rests;

	private boolean running;

	private boolean interrupted;

	private Runnable onInterrupt;

	private Instant lastFinished = Instant.MIN;

	SimulatedWorker(StarterReplica replica, ScheduleAudit audit) {
		this.replica = replica;
		this.world = replica.world;
		this.audit = audit;
	}

	FixedScheduler scheduler(Election election) {
		this.election = election;
		return new FixedScheduler(election, Set.of(), Set.of(),
				(onBreakdown) -> List.of(new FixedJob(new JobRunner(ScheduleAudit.JOB, true, this, this),
						this.audit.rules, this.audit.timeout, Runnable::run, () -> false)));
	}

	@Override
	public Instant now() {
		Instant now = this.replica.node.wallClock().truncatedTo(ChronoUnit.MILLIS);
		this.audit.saw(now, term());
		return now;
	}

	@Override
	public void after(Duration delay, Runnable action) {
		int restsBefore = this.rests;
		later(this.replica.delayUntil(this.replica.clock() + delay.toNanos()), () -> {
			if (this.rests == restsBefore) {
				this.waited = delay;
				action.run();
			}
		});
	}

	private void later(long delay, Runnable action) {
		this.world.after(delay, () -> this.replica.onThread(action));
	}

	@Override
	public void rest() {
		this.rests++;
	}

	@Override
	public WorkPermit admit(TermWork work) {
		return work.admit("the job", Urgency.LOSS, () -> {
			this.interrupted = true;
			this.onInterrupt.run();
		});
	}

	@Override
	public Runnable interruptAfter(Duration timeout, Runnable first) {
		boolean[] over = { false };
		later(this.replica.delayUntil(this.replica.clock() + timeout.toNanos()), () -> {
			if (!over[0]) {
				first.run();
				this.timedOut = true;
				this.onInterrupt.run();
			}
		});
		return () -> over[0] = true;
	}

	@Override
	public void run(Attempt attempt, Term term, Consumer<Throwable> ended) {
		Instant due = attempt.due();
		this.world.note(this.replica, "starts the run due at", due);
		this.replica.simulation.referee.require(!this.running, "a job overlaps itself");
		this.replica.workStarted(term);
		this.audit.started(due, now(), this.ranIn != term() && !hasWaitedOutAnOutage(), this.afresh);
		this.ranIn = term();
		this.timedOut = false;
		this.running = true;
		this.interrupted = false;
		boolean[] over = { false };
		Runnable end = () -> {
			if (!over[0]) {
				over[0] = true;
				end(due, term, ended);
			}
		};
		boolean deaf = this.world.chance(0.3);
		this.onInterrupt = () -> later(deaf ? this.world.faultLength() : 0, end);
		later(this.world.chance(0.6) ? this.world.between(0, 200 * World.MILLI) : this.world.faultLength(), end);
	}

	private void end(Instant due, Term term, Consumer<Throwable> ended) {
		boolean gaveUp = this.interrupted || (!this.timedOut && this.world.chance(0.5) && !term.shouldContinue());
		boolean throwing = this.world.chance(0.2);
		this.world.note(this.replica, gaveUp ? "gives up the run due at" : "finishes the run due at", due);
		if (!gaveUp && (throwing || this.timedOut)) {
			this.audit.failed(due);
		}
		else if (!gaveUp) {
			this.audit.finished(due);
			this.lastFinished = term.isValid() ? due : this.lastFinished;
		}
		this.running = false;
		ended.accept(throwing ? new IllegalStateException("pretended") : null);
	}

	@Override
	public void begins(Instant first, boolean discarded) {
		if (discarded) {
			this.world.note(this.replica, "DISCARDS the progress, and is next due at", first);
			this.audit.discarded(now());
			this.afresh = true;
			this.lastFinished = Instant.MIN;
		}
	}

	@Override
	public void skipped(String key, Instant due, Instant next) {
		this.audit.skipped(next, now());
	}

	@Override
	public void givenUp(String key, Instant due, Instant next) {
		this.world.note(this.replica, "GIVES UP FOR GOOD the run due at", due);
		this.audit.givenUp(due, now(), term());
	}

	/** Only a long Lease outlasts the wait for a start to be stored. */
	private boolean hasWaitedOutAnOutage() {
		Timings timings = this.election.settings().timings();
		return timings.renewDeadline() > timings.longestRequest() && this.waited.toNanos() >= timings.longestRequest();
	}

	private Term term() {
		return this.election.work().term();
	}

	boolean isRunning() {
		return this.running;
	}

	void lost() {
		this.lastFinished = Instant.MIN;
		this.ranIn = null;
	}

	void wrote(Request.Kind kind) {
		boolean discards = this.afresh && (kind == Request.Kind.RENEW || kind == Request.Kind.RELEASE);
		this.afresh &= !discards;
		this.audit.stored(this.replica.simulation.server.notes(), discards);
		if (kind == Request.Kind.ACQUIRE) {
			// The next release is of this write, even if it never becomes a term.
			this.ranIn = null;
		}
		if (kind == Request.Kind.RELEASE) {
			this.audit.released(this.ranIn, this.lastFinished, this.ranIn != null && this.ranIn == term());
			this.lastFinished = Instant.MIN;
		}
	}

}
