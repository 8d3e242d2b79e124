package io.leaderelection.election.context;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

import io.leaderelection.LeaderTask;
import io.leaderelection.election.config.ElectionPlan;
import io.leaderelection.election.driver.Driver;
import io.leaderelection.election.driver.Election;
import io.leaderelection.election.driver.ElectionDriver;
import io.leaderelection.election.driver.ElectionObserver;
import io.leaderelection.election.driver.ElectionSetup;
import io.leaderelection.election.driver.NoteSource;
import io.leaderelection.election.driver.ThreadedStoreCalls;
import io.leaderelection.election.scope.NamedTask;
import org.jspecify.annotations.Nullable;

import org.springframework.context.ApplicationContext;

/**
 * One start of an election, which each {@link Feature} adds its parts to.
 */
public final class ElectionStart {

	private final ElectionPlan plan;

	private final List<ApplicationContext> contexts;

	private final Election election;

	private final List<NamedTask> tasks = new ArrayList<>();

	private final List<BiFunction<Integer, Integer, List<NamedTask>>> shardTasks = new ArrayList<>();

	private final List<BiConsumer<LeaderTask, ApplicationContext>> taskPreparers = new ArrayList<>();

	private final List<ElectionObserver> observers = new ArrayList<>();

	private final List<Consumer<Backend>> backendUsers = new ArrayList<>();

	private final List<BooleanSupplier> soloConditions = new ArrayList<>();

	private @Nullable BiFunction<Driver.Context, ElectionDriver, Driver<?>> companion;

	ElectionStart(ElectionPlan plan, List<ApplicationContext> contexts, Election election) {
		this.plan = plan;
		this.contexts = contexts;
		this.election = election;
	}

	public ElectionPlan plan() {
		return this.plan;
	}

	/** Those that take part. The first one's settings count. */
	public List<ApplicationContext> contexts() {
		return this.contexts;
	}

	public Election election() {
		return this.election;
	}

	/** Runs a task in each of the leader's terms. */
	public void addTask(NamedTask task) {
		this.tasks.add(task);
	}

	/**
	 * Runs tasks in each term of each shard.
	 * @param tasks gives them, from the shard and the count in force
	 */
	public void addShardTasks(BiFunction<Integer, Integer, List<NamedTask>> tasks) {
		this.shardTasks.add(tasks);
	}

	public List<NamedTask> tasksOfShard(int shard, int count) {
		return this.shardTasks.stream().flatMap((source) -> source.apply(shard, count).stream()).toList();
	}

	/** Shows an action each task bean and its context, before each of its runs. */
	public void beforeEachTask(BiConsumer<LeaderTask, ApplicationContext> action) {
		this.taskPreparers.add(action);
	}

	void prepare(LeaderTask task, ApplicationContext context) {
		this.taskPreparers.forEach((action) -> action.accept(task, context));
	}

	/** One that is a {@link NoteSource} also gives notes for the next write. */
	public void addObserver(ElectionObserver observer) {
		this.observers.add(observer);
	}

	/** Runs an action once the backend is open, which is after all features' checks. */
	public void withBackend(Consumer<Backend> action) {
		this.backendUsers.add(action);
	}

	/** Gives the election the one other driver that shares its loop. */
	public void setCompanion(BiFunction<Driver.Context, ElectionDriver, Driver<?>> companion) {
		this.companion = companion;
	}

	/** With the election off, makes startup wait for this as for the first term. */
	public void awaitWhileOff(BooleanSupplier condition) {
		this.soloConditions.add(condition);
	}

	boolean isSettled() {
		return this.soloConditions.stream().allMatch(BooleanSupplier::getAsBoolean);
	}

	ElectionSetup on(Backend backend) {
		this.backendUsers.forEach((action) -> action.accept(backend));
		this.observers.addAll(backend.observers());
		return new ElectionSetup(backend.settings(), backend.leases(), new ThreadedStoreCalls(backend.io()), this.tasks,
				new ContextListeners(this.contexts), this.observers, Optional.ofNullable(this.companion));
	}

}
