package io.leaderelection.simulation;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.LongPredicate;

import io.leaderelection.Term;
import io.leaderelection.election.rules.Urgency;
import io.leaderelection.election.scope.TermWork;
import io.leaderelection.election.scope.WorkPermit;
import io.leaderelection.jobs.driver.Attempt;
import io.leaderelection.jobs.driver.JobListener;
import io.leaderelection.jobs.driver.JobRunner;
import io.leaderelection.jobs.driver.Workers;
import io.leaderelection.jobs.driver.keyed.SweptJob;
import io.leaderelection.jobs.rules.RunOrder;
import io.leaderelection.jobs.rules.keyed.Key;

/**
 * One replica's keyed job. A run may be slow, throw, time out, give up in a drain, ignore
 * its interrupt, or kill its process.
 */
final class SimulatedKeyedWorkers implements Workers, SweptJob.KeySource, JobListener {

	private final JobReplica replica;

	private final World world;

	private final KeyAudit audit;

	/** What interrupts the run that has just been admitted. */
	private AtomicReference<Consumer<Boolean>> admitted = new AtomicReference<>();

	private TermWork admittedTo;

	private AtomicBoolean admittedIsLate;

	private int running;

	SimulatedKeyedWorkers(JobReplica replica) {
		this.replica = replica;
		this.world = replica.world;
		this.audit = replica.simulation.keys;
	}

	SweptJob setUp() {
		return new SweptJob(new JobRunner(KeyAudit.JOB, true, this, this), this.audit.concurrency,
				Duration.ofMillis(KeyAudit.REFRESH), this);
	}

	boolean hasAFreeWorker() {
		return this.running < this.audit.concurrency;
	}

	@Override
	public Instant now() {
		return Instant.ofEpochMilli(this.replica.wallMillis());
	}

	@Override
	public void after(Duration delay, Runnable action) {
		this.replica.later(delay.toNanos(), action);
	}

	@Override
	public void afterOnReader(Duration delay, Runnable action) {
		this.replica.later(delay.toNanos() + this.world.between(0, 300 * World.MILLI), action);
	}

	@Override
	public void rest() {
	}

	@Override
	public List<Key> read(LongPredicate wanted, Consumer<Throwable> problems) {
		return this.audit.read(this.replica, wanted);
	}

	@Override
	public WorkPermit admit(TermWork work) {
		AtomicReference<Consumer<Boolean>> interrupt = new AtomicReference<>((lost) -> {
		});
		this.admitted = interrupt;
		this.admittedTo = work;
		this.admittedIsLate = new AtomicBoolean();
		return work.admit("the job", Urgency.LOSS, () -> interrupt.get().accept(true));
	}

	@Override
	public Runnable interruptAfter(Duration timeout, Runnable first) {
		AtomicReference<Consumer<Boolean>> interrupt = this.admitted;
		AtomicBoolean late = this.admittedIsLate;
		AtomicBoolean over = new AtomicBoolean();
		after(timeout, () -> {
			if (!over.get()) {
				late.set(true);
				first.run();
				interrupt.get().accept(false);
			}
		});
		return () -> over.set(true);
	}

	@Override
	public void run(Attempt attempt, Term term, Consumer<Throwable> ended) {
		this.audit.require(++this.running <= this.audit.concurrency, "more keys run at once than the job allows");
		this.audit.require(this.admittedTo.term().shouldContinue(), "a run starts outside a term");
		KeyAudit.Run run = this.audit.started(this.replica, attempt.key(), attempt.due().toEpochMilli(),
				this.admittedTo);
		if (this.audit.kills(run)) {
			this.replica.kill();
			return;
		}
		AtomicBoolean over = new AtomicBoolean();
		AtomicBoolean lost = new AtomicBoolean();
		AtomicBoolean late = this.admittedIsLate;
		Runnable end = () -> {
			if (!over.getAndSet(true)) {
				this.running--;
				boolean throwing = this.world.chance(this.audit.failureRate);
				boolean gaveUp = lost.get() || (!late.get() && this.world.chance(0.5) && !term.shouldContinue());
				this.audit.ended(run, gaveUp, throwing || late.get(), term.isValid());
				ended.accept(throwing ? new IllegalStateException("pretended") : null);
			}
		};
		boolean deaf = this.world.chance(0.3);
		this.admitted.set((byLoss) -> {
			lost.compareAndSet(false, byLoss);
			this.replica.later(deaf ? this.world.between(0, 8 * World.SECOND) : 0, end);
		});
		this.replica.later(this.audit.lengthOf(run), end);
	}

	@Override
	public void skipped(String key, Instant due, Instant next) {
		this.audit.skipped(this.replica, key, due.toEpochMilli());
	}

	@Override
	public void redoes(Instant after) {
		this.audit.redoes(after.toEpochMilli());
	}

	@Override
	public void refused(RunOrder order, String reason) {
		this.audit.refused(order.key());
	}

	@Override
	public void givenUp(String key, Instant due, Instant next) {
		this.audit.givenUp(key, due.toEpochMilli());
	}

	@Override
	public void troubled(Throwable problem) {
		this.audit.require(this.audit.isSourceDown(), "the keys are troubled for no reason: " + problem);
	}

}
