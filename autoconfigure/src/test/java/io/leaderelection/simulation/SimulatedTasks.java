package io.leaderelection.simulation;

import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

import io.leaderelection.LeaderTask;
import io.leaderelection.Shards;
import io.leaderelection.election.scope.NamedTask;
import io.leaderelection.election.scope.RestartingTask;
import io.leaderelection.election.scope.SupervisedTask;
import io.leaderelection.election.scope.TaskSupervisor;

/**
 * A replica's {@code ShardTask} and keyed tasks. The production {@link TaskSupervisor}
 * launches their runs, which throw for as long as a fault says so.
 */
final class SimulatedTasks {

	/** Stands for the code, which a simulation has no thread to run. */
	private static final LeaderTask CODE = (term) -> {
		throw new AssertionError("a simulated task was given a thread");
	};

	private final ShardedReplica replica;

	private final ShardSimulation simulation;

	private final World world;

	private final Map<String, Shards.Registration> registrations = new HashMap<>();

	private final Map<SupervisedTask, Workload.Run> runs = new LinkedHashMap<>();

	/** Those whose run is about to throw. */
	private final Set<SupervisedTask> doomed = new HashSet<>();

	SimulatedTasks(ShardedReplica replica) {
		this.replica = replica;
		this.simulation = replica.process.simulation.shards;
		this.world = replica.process.world;
	}

	List<NamedTask> ofShard(int shard) {
		return this.simulation.hasShardTask ? List.of(new NamedTask("sweeper", CODE)) : List.of();
	}

	/** Registers a key's task, and closes the one that it had. */
	void register(String key) {
		Optional.ofNullable(this.registrations.get(key)).ifPresent(Shards.Registration::close);
		this.registrations.put(key,
				this.replica.sharding.run(key, this.simulation.restarts(key) ? new RestartingTask(CODE) : CODE));
	}

	void launch(SupervisedTask task) {
		if (this.world.now() < this.replica.process.node.noThreadsUntil) {
			this.world.note(this.replica, "has no thread for", task);
			throw new OutOfMemoryError("unable to create native thread");
		}
		this.replica.process.onThread(task.isLoad() ? () -> this.replica.state.load(task) : () -> run(task));
	}

	private void run(SupervisedTask task) {
		Workload.Run run = this.replica.workload.startTask(task.work(), task.term(), "the task " + task);
		if (run == null) {
			return;
		}
		task.begin(run.permit);
		this.replica.process.simulation.referee.require(this.runs.put(task, run) == null, "a task runs twice at once");
		this.simulation.taskRuns++;
		run.onEnd = (failure) -> {
			this.runs.remove(task);
			this.doomed.remove(task);
			if (failure != null) {
				this.simulation.taskFailures++;
				task.failed(failure);
			}
		};
		if (task.term().shouldContinue()) {
			failIfTroubled(task, run);
		}
		else {
			run.endAfter(0, null);
		}
	}

	/** Lets the runs meet a fault that has just begun. */
	void meetFault() {
		this.runs.forEach(this::failIfTroubled);
	}

	private void failIfTroubled(SupervisedTask task, Workload.Run run) {
		if (this.simulation.fails(this.replica.process.node, task.task().key())) {
			this.doomed.add(task);
			run.endAfter(50 * World.MILLI, new IllegalStateException("pretended"));
		}
	}

	/** The keys whose task runs, and the numbers of the shards whose ShardTask does. */
	Stream<Object> running() {
		return this.runs.keySet()
			.stream()
			.filter((task) -> task.term().shouldContinue() && !this.doomed.contains(task))
			.map((task) -> (task.task().key() != null) ? task.task().key() : task.scope().shard());
	}

}
