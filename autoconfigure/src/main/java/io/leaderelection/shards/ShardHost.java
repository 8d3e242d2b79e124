package io.leaderelection.shards;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;

import io.leaderelection.ShardState;
import io.leaderelection.ShardTask;
import io.leaderelection.election.config.ElectionPlan;
import io.leaderelection.election.context.Backend;
import io.leaderelection.election.context.DistinctBeans;
import io.leaderelection.election.context.ElectionStart;
import io.leaderelection.election.context.KubernetesBackend;
import io.leaderelection.election.context.TestBackend;
import io.leaderelection.election.driver.Election;
import io.leaderelection.election.driver.ThreadedStoreCalls;
import io.leaderelection.election.rules.Timings;
import io.leaderelection.election.scope.NamedState;
import io.leaderelection.election.scope.NamedTask;
import io.leaderelection.election.scope.ShardStateAccess;
import io.leaderelection.election.scope.WorkMonitor;
import io.leaderelection.election.testing.SoloKeys;
import io.leaderelection.shards.driver.ShardSetup;
import io.leaderelection.shards.driver.Sharding;
import io.leaderelection.shards.rules.ShardSettings;
import io.leaderelection.shards.rules.ShardStore;

import org.springframework.context.ApplicationContext;

/**
 * Sets shards up for each start of an election. An application without shards has none,
 * and so never loads their classes.
 */
public final class ShardHost {

	private final Sharding sharding;

	private final ShardHistory history = new ShardHistory();

	private final MemoryShardStore memory = new MemoryShardStore(new AtomicLong());

	ShardHost(int count, Election election) {
		this.sharding = new Sharding(count, election);
	}

	void addTo(ElectionStart start) {
		ElectionPlan plan = start.plan();
		int count = ShardSettingsCheck.count(plan);
		ShardSettingsCheck.checkOthers(plan.properties(), plan.leaseName());
		WorkMonitor monitor = start.contexts().get(0).getBean(WorkMonitor.class);
		start.awaitWhileOff(this::hasHadEveryShard);
		start.withBackend((backend) -> {
			ShardSettings settings = new ShardSettings(backend.settings(), count, !plan.isEnabled(), plan.revision());
			ShardStore store = store(start, backend);
			String advice = (store instanceof KubernetesShardStore kubernetes) ? kubernetes.permissionsAdvice() : "";
			start.setCompanion((context, election) -> this.sharding
				.drive(new ShardSetup(settings, store, new ThreadedStoreCalls(backend.io()), tasks(start, monitor),
						states(start.contexts(), monitor), monitor, this.history.follow(context.listeners()), advice),
						context, election));
		});
	}

	private ShardStore store(ElectionStart start, Backend backend) {
		Timings timings = backend.settings().timings();
		if (backend.kubernetes().isPresent()) {
			KubernetesBackend kubernetes = backend.kubernetes().get();
			KubernetesShardStore store = new KubernetesShardStore(kubernetes.leaseApi(), kubernetes.lease(), timings,
					start.plan().properties().storeErrorMessages());
			kubernetes.watchExitsOf(store::memberContainers);
			return store;
		}
		return start.plan().isEnabled()
				? start.contexts().get(0).getBean(TestBackend.BEAN_NAME, TestShardBackend.class).shardStore(timings)
				: this.memory;
	}

	private IntFunction<List<NamedTask>> tasks(ElectionStart start, WorkMonitor monitor) {
		List<Map.Entry<String, Supplier<ShardTask>>> beans = start.contexts()
			.stream()
			.flatMap((context) -> DistinctBeans.of(context, ShardTask.class).entrySet().stream())
			.toList();
		return (shard) -> {
			List<NamedTask> tasks = new ArrayList<>();
			beans.forEach((bean) -> tasks
				.add(new NamedTask(bean.getKey(), () -> (term) -> bean.getValue().get().run(shard, term), monitor)));
			// The count in force may not be the one that this replica wants.
			tasks.addAll(start.tasksOfShard(shard, this.sharding.count()));
			return tasks;
		};
	}

	private static List<NamedState<?>> states(List<ApplicationContext> contexts, WorkMonitor monitor) {
		List<NamedState<?>> states = new ArrayList<>();
		contexts.forEach((context) -> DistinctBeans.of(context, ShardState.class)
			.forEach((name, bean) -> states.add(named(name, (ShardState<?>) bean.get(), monitor))));
		states.removeIf((state) -> state.code().isMock());
		return states;
	}

	private static <T> NamedState<T> named(String name, ShardState<T> state, WorkMonitor monitor) {
		return new NamedState<>(name, new ShardStateAccess<>(state), monitor);
	}

	private boolean hasHadEveryShard() {
		return IntStream.range(0, this.sharding.count())
			.allMatch((shard) -> this.history.wasGrantedSinceStart(shard) || this.sharding.failsToLoad(shard));
	}

	ShardReport report() {
		return new ShardReport(this.sharding, this.history::transitions);
	}

	SoloKeys solo() {
		return new SoloShards(this.sharding, this.history::announced);
	}

	public Sharding sharding() {
		return this.sharding;
	}

}
