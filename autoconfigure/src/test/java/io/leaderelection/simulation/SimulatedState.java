package io.leaderelection.simulation;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

import io.leaderelection.LeaderTask;
import io.leaderelection.ShardState;
import io.leaderelection.Term;
import io.leaderelection.election.scope.NamedState;
import io.leaderelection.election.scope.ShardStateAccess;
import io.leaderelection.election.scope.SupervisedTask;
import io.leaderelection.election.scope.TermWork;
import io.leaderelection.election.scope.WorkMonitor;

/**
 * A replica's {@link ShardState}. While a fault fails the ShardTask, a load throws, hangs
 * until it is interrupted, or hangs whatever it is told.
 */
final class SimulatedState {

	private static final long TIMEOUT = 2 * World.SECOND;

	private final ShardedReplica replica;

	private final ShardSimulation simulation;

	private final World world;

	private final Referee referee;

	private final Map<Term, TermWork> loaded = new HashMap<>();

	private TermWork loading;

	SimulatedState(ShardedReplica replica) {
		this.replica = replica;
		this.simulation = replica.process.simulation.shards;
		this.referee = replica.process.simulation.referee;
		this.world = replica.process.world;
	}

	List<NamedState<?>> declared() {
		ShardState<Term> state = ShardState.of(this::loaded, this::unload).timeout(Duration.ofNanos(TIMEOUT));
		return this.simulation.hasState
				? List.of(new NamedState<>("cache", new ShardStateAccess<>(state), WorkMonitor.NONE)) : List.of();
	}

	/** Takes the load's time, and then runs the production code around the loader. */
	void load(SupervisedTask task) {
		boolean troubled = this.simulation.fails(this.replica.process.node, null);
		boolean deaf = this.world.chance(0.3);
		Workload.Run run = this.replica.workload.startLoad(task.work(), deaf);
		if (run == null) {
			return;
		}
		this.simulation.referee.workBegins(task.work());
		LeaderTask code = task.begin(run.permit);
		run.beforeReturn = () -> finish(task, code);
		run.onEnd = (failure) -> {
			if (failure != null) {
				task.failed(failure);
			}
		};
		if (!troubled) {
			run.endAfter(this.world.between(0, 300 * World.MILLI), null);
		}
		else if (deaf) {
			run.endAfter(this.world.between(0, Math.max(0, this.world.calmAt - this.world.now())), null);
			requireReportWhileItHangs(task, run);
		}
		else if (this.world.chance(0.5)) {
			run.endAfter(50 * World.MILLI, new IllegalStateException("pretended"));
		}
	}

	private void requireReportWhileItHangs(SupervisedTask task, Workload.Run run) {
		this.world.after(35 * World.SECOND,
				() -> this.replica.process.onThread(() -> this.referee.require(
						run.permit == null || !task.term().shouldContinue() || this.replica.process.pausedUntil > 0
								|| this.replica.sharding.failsToLoad(task.scope().shard()),
						"a load hangs unreported")));
	}

	private void finish(SupervisedTask task, LeaderTask code) {
		this.loading = task.work();
		try {
			code.run(task.term());
		}
		catch (Exception ex) {
			throw new AssertionError(ex);
		}
	}

	private Term loaded(int shard, Term term) {
		this.referee.require(this.loaded.put(term, this.loading) == null, "a state is loaded twice");
		return term;
	}

	private void unload(Term term) {
		TermWork work = this.loaded.remove(term);
		this.simulation.unloads++;
		this.referee.require(work != null, "a state is unloaded twice");
		this.referee.require(!term.shouldContinue() && !this.replica.workload.isRunning(work),
				"a state is unloaded while its work runs");
		this.referee.require(term.isValid() || this.replica.process.simulation.profile != Profile.HEALTHY,
				"a graceful move cannot save its state");
		if (work != null && term.isValid()) {
			// It may write, so it must be as alone as any work.
			this.simulation.referee.requireNoOtherWork(work);
		}
	}

	void requireLoaded(Term term) {
		this.referee.require(
				!this.simulation.hasState || this.loaded.values().stream().anyMatch((work) -> work.term() == term),
				"a shard's work starts without its state");
	}

	void requireNoneLeftOver() {
		this.referee.require(this.loaded.values().stream().noneMatch(TermWork::hasStopped),
				"a state is not unloaded before its shard moves");
	}

}
