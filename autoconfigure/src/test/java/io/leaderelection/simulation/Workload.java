package io.leaderelection.simulation;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;

import io.leaderelection.Term;
import io.leaderelection.election.rules.Urgency;
import io.leaderelection.election.scope.TermWork;
import io.leaderelection.election.scope.WorkPermit;

/**
 * A replica's imaginary application. Whatever its role, it keeps trying to start jobs
 * that are short, long, or long and deaf to interrupts.
 */
final class Workload {

	private final StarterReplica replica;

	private final World world;

	private final Supplier<TermWork> target;

	private final Consumer<TermWork> onStart;

	private final Map<TermWork, Integer> running = new HashMap<>();

	Workload(StarterReplica replica, Supplier<TermWork> target, Consumer<TermWork> onStart) {
		this.replica = replica;
		this.world = replica.world;
		this.target = target;
		this.onStart = onStart;
	}

	void schedule() {
		if (!this.replica.simulation.hasRandomWork) {
			return;
		}
		this.world.after(this.world.between(0, 5 * World.SECOND), () -> this.replica.onThread(() -> {
			startJob(this.world.chance(0.7) ? this.world.between(0, 200 * World.MILLI) : this.world.faultLength(),
					this.world.chance(0.4));
			schedule();
		}));
	}

	void startDeafJob(long length) {
		startJob(length, true);
	}

	private void startJob(long length, boolean deaf) {
		TermWork work = this.target.get();
		Run run = (work != null) ? start(work, work.term(), deaf ? "a deaf job" : "a job", Urgency.LOSS, deaf) : null;
		if (run != null) {
			run.endAfter(length, null);
		}
	}

	/**
	 * Starts work that runs until it is told to stop.
	 * @param term the one that tells it
	 * @return {@code null} if it is not admitted
	 */
	Run startTask(TermWork work, Term term, String name) {
		return start(work, term, name, Urgency.DRAIN, false);
	}

	private Run start(TermWork work, Term term, String name, Urgency stopsAt, boolean deaf) {
		Run run = new Run(work, term, name, deaf);
		run.permit = work.admit(name, stopsAt, run::interrupt);
		if (run.permit == null) {
			return null;
		}
		this.running.merge(work, 1, Integer::sum);
		this.world.note(this.replica, "starts", name);
		this.onStart.accept(work);
		return run;
	}

	/** Starts the load of a state, which may be interrupted in an open term. */
	Run startLoad(TermWork work, boolean deaf) {
		Run run = new Run(work, work.term(), "a load", deaf);
		run.permit = work.admitLoad("a load", () -> {
			if (!deaf) {
				run.endAfter(0, new InterruptedException());
			}
		});
		if (run.permit == null) {
			return null;
		}
		this.running.merge(work, 1, Integer::sum);
		this.world.note(this.replica, "starts", "a load");
		return run;
	}

	boolean isRunning() {
		return !this.running.isEmpty();
	}

	boolean isRunning(TermWork work) {
		return this.running.containsKey(work);
	}

	final class Run {

		private final TermWork work;

		private final Term term;

		private final String name;

		private final boolean deaf;

		WorkPermit permit;

		Runnable beforeReturn = () -> {
		};

		/** Is given what the run threw, or {@code null}. */
		Consumer<Throwable> onEnd = (failure) -> {
		};

		private Run(TermWork work, Term term, String name, boolean deaf) {
			this.work = work;
			this.term = term;
			this.name = name;
			this.deaf = deaf;
		}

		private void interrupt() {
			Workload.this.replica.simulation.referee.require(!this.term.shouldContinue(),
					"work is interrupted in an open term");
			if (!this.deaf) {
				endAfter(Workload.this.world.chance(0.7) ? 0 : Workload.this.world.faultLength(), null);
			}
		}

		void endAfter(long delay, Throwable failure) {
			Workload.this.world.after(delay, () -> Workload.this.replica.onThread(() -> {
				if (this.permit != null) {
					if (failure == null) {
						this.beforeReturn.run();
					}
					Workload.this.running.computeIfPresent(this.work, (key, runs) -> (runs > 1) ? runs - 1 : null);
					Workload.this.world.note(Workload.this.replica, (failure != null) ? "throws in" : "ends",
							this.name);
					this.permit.close();
					this.permit = null;
					this.onEnd.accept(failure);
				}
			}));
		}

	}

}
