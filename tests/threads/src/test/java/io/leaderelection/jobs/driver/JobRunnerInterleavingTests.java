package io.leaderelection.jobs.driver;

import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicBoolean;

import io.leaderelection.election.rules.Urgency;
import io.leaderelection.election.scope.WorkPermit;
import io.leaderelection.interleaving.OneTerm;
import io.leaderelection.interleaving.OneTimer;
import io.leaderelection.jobs.rules.Fault;
import org.junit.jupiter.api.Test;

import static io.leaderelection.interleaving.Interleavings.explore;
import static io.leaderelection.interleaving.Interleavings.race;
import static io.leaderelection.interleaving.Interleavings.require;

class JobRunnerInterleavingTests {

	@Test
	void aRunThatMakesAGuardedCallInADrainIsDone() {
		explore(() -> {
			Run run = new Run();
			race(() -> run.attempt((attempt, term) -> run.one.work.admit("a call", Urgency.LOSS).close()),
					run.one::drain);
			require(run.end == End.REFUSED || run.end == End.SUCCEEDED, "a finished run is repeated");
		});
	}

	@Test
	void aRunIsOwedIfItsTermToldItToStop() {
		explore(() -> {
			Run run = new Run();
			AtomicBoolean goesOn = new AtomicBoolean();
			race(() -> run.attempt((attempt, term) -> goesOn.set(term.shouldContinue())), run.one::drain);
			run.requireDoneOnlyIf(goesOn.get());
		});
	}

	@Test
	void orIfItWasToldThatItNoLongerLeads() {
		explore(() -> {
			Run run = new Run();
			AtomicBoolean goesOn = new AtomicBoolean();
			race(() -> run.attempt((attempt, term) -> goesOn.set(run.one.work.termIfOpen().isPresent())),
					run.one::drain);
			run.requireDoneOnlyIf(goesOn.get());
		});
	}

	@Test
	void aRunThatALossInterruptsIsOwed() {
		explore(() -> {
			Run run = new Run();
			AtomicBoolean interrupted = new AtomicBoolean();
			race(() -> run.attempt((attempt, term) -> interrupted.set(Thread.interrupted())), run.one::lose);
			require(!interrupted.get() || run.end == End.CUT_SHORT, "an interrupted run is lost");
		});
	}

	@Test
	void aRunIsNotDoneBeforeATaskThatItHasGiven() {
		explore(() -> {
			Run run = new Run();
			run.attempt((attempt, term) -> term.executor((task) -> new Thread(task).start())
				.execute(() -> run.taskEnded = true));
			require(run.end == End.SUCCEEDED && run.taskEnded, "a run is done while its task goes on");
		});
	}

	@Test
	void aTimeOutFailsItsRunAndReachesNothingElse() {
		explore(() -> {
			Run run = new Run();
			AtomicBoolean interrupted = new AtomicBoolean();
			race(() -> run.attempt((attempt, term) -> interrupted.set(Thread.interrupted())), run.timer::fire);
			require(!interrupted.get() || run.end == End.FAILED, "an interrupted run is lost");
			require(!Thread.interrupted(), "an interrupt outlives its run");
		});
	}

	private enum End {

		REFUSED, SUCCEEDED, FAILED, CUT_SHORT

	}

	private static final class Run implements JobRunner.Ending, JobListener {

		private final OneTerm one = new OneTerm();

		private final OneTimer timer = new OneTimer();

		private End end = End.REFUSED;

		private volatile boolean taskEnded;

		void attempt(JobCode code) {
			Workers workers = ThreadWorkers.on(this.timer, "job", code, this.timer.platform());
			WorkPermit permit = workers.admit(this.one.work);
			if (permit != null) {
				new JobRunner("job", false, workers, this).run(new Attempt(null, Instant.EPOCH, 1),
						Duration.ofSeconds(1), this.one.work, permit, this);
			}
		}

		void requireDoneOnlyIf(boolean wentOn) {
			require(this.end != End.SUCCEEDED || wentOn, "a run that gave up is lost");
			require(this.end == End.SUCCEEDED || !wentOn, "a finished run is repeated");
		}

		@Override
		public void succeeded(Instant now) {
			note(End.SUCCEEDED);
		}

		@Override
		public Instant failed(Fault fault) {
			note(End.FAILED);
			return null;
		}

		@Override
		public void cutShort() {
			note(End.CUT_SHORT);
		}

		private void note(End how) {
			require(this.one.releases() == 0, "the release does not carry the run's end");
			this.end = how;
		}

	}

}
