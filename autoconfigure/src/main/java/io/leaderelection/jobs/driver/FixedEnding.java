package io.leaderelection.jobs.driver;

import java.time.Instant;
import java.util.function.BiConsumer;

import io.leaderelection.jobs.rules.Fault;
import io.leaderelection.jobs.rules.OwedRun;
import io.leaderelection.jobs.rules.Progress;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Records how an attempt of a fixed job has ended.
 *
 * @param started the run's progress during the attempt
 * @param whenFree is given the job's progress and the time, unless the attempt was cut
 * short
 */
record FixedEnding(FixedJob job, JobBook book, OwedRun run, Progress started, Instant startedAt,
		BiConsumer<Progress, Instant> whenFree) implements JobRunner.Ending {

	private static final Logger logger = LoggerFactory.getLogger(FixedEnding.class);

	@Override
	public void succeeded(Instant now) {
		goOn(this.job.wasLeftOut().getAsBoolean() ? leftOut(now) : this.job.rules().succeed(this.started, now), now);
	}

	private Progress leftOut(Instant now) {
		Progress next = this.job.rules().leftOut(this.run.state(), this.started, now);
		logger.info("ShedLock left out the run of job {} that was due at {}, which {}", this.job.name(),
				this.started.next(), (next.unfinished() != null) ? "is tried again at " + next.nextAttempt()
						: "counts as made by the lock's holder");
		return next;
	}

	@Override
	public @Nullable Instant failed(Fault fault) {
		Progress reached = this.job.rules().fail(this.started, fault);
		goOn(reached, fault.at());
		return reached.tries().retryAt();
	}

	@Override
	public void cutShort() {
		this.book.record(this.run, this.job.rules().handOver(this.started), false);
	}

	private void goOn(Progress reached, Instant now) {
		boolean urgent = this.run.isRerun() || this.book.isWorthAWrite(reached, this.startedAt);
		this.whenFree.accept(this.book.record(this.run, reached, urgent), now);
	}

}
