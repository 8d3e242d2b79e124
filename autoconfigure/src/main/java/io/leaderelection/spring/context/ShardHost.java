package io.leaderelection.spring.context;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;

import io.leaderelection.ShardState;
import io.leaderelection.ShardTask;
import io.leaderelection.Shards;
import io.leaderelection.config.ElectionPlan;
import io.leaderelection.driver.Driver;
import io.leaderelection.driver.Election;
import io.leaderelection.driver.ElectionDriver;
import io.leaderelection.driver.ThreadedStoreCalls;
import io.leaderelection.driver.shard.ShardSetup;
import io.leaderelection.driver.shard.Sharding;
import io.leaderelection.protocol.shard.ShardSettings;
import io.leaderelection.protocol.shard.ShardStore;
import io.leaderelection.scope.NamedState;
import io.leaderelection.scope.NamedTask;
import io.leaderelection.scope.ShardStateAccess;
import io.leaderelection.scope.TermWork;
import io.leaderelection.scope.WorkMonitor;
import io.leaderelection.store.memory.MemoryShardStore;
import org.jspecify.annotations.Nullable;

import org.springframework.context.ApplicationContext;

/**
 * Sets shards up for each start of an election. An application without shards has none,
 * and so never loads their classes.
 */
public final class ShardHost {

	private final Sharding sharding;

	private final ShardHistory history = new ShardHistory();

	private final MemoryShardStore memory = new MemoryShardStore();

	ShardHost(int count, Election election) {
		this.sharding = new Sharding(count, election);
	}

	/**
	 * Makes the driver for one start.
	 * @param moreTasks gives those that are no beans, from a shard and the count in force
	 */
	BiFunction<Driver.Context, ElectionDriver, Driver<?>> drivers(ElectionPlan plan, Backend backend,
			List<ApplicationContext> contexts, BiFunction<Integer, Integer, List<NamedTask>> moreTasks) {
		ShardSettings settings = new ShardSettings(backend.settings(), plan.shards(), !plan.isEnabled(),
				plan.revision());
		ShardStore store = backend.shards().orElse(this.memory);
		WorkMonitor monitor = contexts.get(0).getBean(WorkMonitor.class);
		return (context,
				election) -> this.sharding.drive(new ShardSetup(settings, store, new ThreadedStoreCalls(backend.io()),
						tasks(contexts, moreTasks, monitor), states(contexts, monitor), monitor,
						this.history.follow(context.listeners()), backend.shardAdvice()), context, election);
	}

	private IntFunction<List<NamedTask>> tasks(List<ApplicationContext> contexts,
			BiFunction<Integer, Integer, List<NamedTask>> moreTasks, WorkMonitor monitor) {
		List<Map.Entry<String, Supplier<ShardTask>>> beans = contexts.stream()
			.flatMap((context) -> DistinctBeans.of(context, ShardTask.class).entrySet().stream())
			.toList();
		return (shard) -> {
			List<NamedTask> tasks = new ArrayList<>();
			beans.forEach((bean) -> tasks
				.add(new NamedTask(bean.getKey(), () -> (term) -> bean.getValue().get().run(shard, term), monitor)));
			// The count in force may not be the one that this replica wants.
			tasks.addAll(moreTasks.apply(shard, this.sharding.count()));
			return tasks;
		};
	}

	private static List<NamedState<?>> states(List<ApplicationContext> contexts, WorkMonitor monitor) {
		List<NamedState<?>> states = new ArrayList<>();
		contexts.forEach((context) -> DistinctBeans.of(context, ShardState.class)
			.forEach((name, bean) -> states.add(named(name, (ShardState<?>) bean.get(), monitor))));
		return states;
	}

	private static <T> NamedState<T> named(String name, ShardState<T> state, WorkMonitor monitor) {
		return new NamedState<>(name, new ShardStateAccess<>(state), monitor);
	}

	boolean hasHadEveryShard() {
		return IntStream.range(0, this.sharding.count())
			.allMatch((shard) -> this.history.wasGrantedSinceStart(shard) || this.sharding.failsToLoad(shard));
	}

	public @Nullable TermWork workOf(String key) {
		return this.sharding.workOf(key);
	}

	public Shards shards() {
		return this.sharding;
	}

	public ShardHistory history() {
		return this.history;
	}

	public Sharding sharding() {
		return this.sharding;
	}

}
