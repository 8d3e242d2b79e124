package io.leaderelection.autoconfigure;

import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.IntFunction;
import java.util.function.Supplier;

import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;

import io.leaderelection.ShardTask;
import io.leaderelection.Shards;
import io.leaderelection.election.ElectionSettings;
import io.leaderelection.kubernetes.KubernetesShardStore;
import io.leaderelection.runtime.Audience;
import io.leaderelection.runtime.Companion;
import io.leaderelection.runtime.Election;
import io.leaderelection.runtime.NamedTask;
import io.leaderelection.runtime.Platform;
import io.leaderelection.shard.ShardSettings;
import io.leaderelection.shard.run.MemoryShardStore;
import io.leaderelection.shard.run.ShardCalls;
import io.leaderelection.shard.run.ShardSetup;
import io.leaderelection.shard.run.Sharding;
import io.leaderelection.shard.run.ThreadedShardCalls;
import io.leaderelection.work.TermWork;
import io.leaderelection.work.WorkMonitor;

/**
 * Sets shards up for each start of an election. An application without shards has none,
 * and so never loads their classes.
 */
final class ShardHost {

	private final Sharding sharding;

	private final ShardHistory history = new ShardHistory();

	private final MemoryShardStore memory = new MemoryShardStore();

	ShardHost(int count, Election election, Platform platform) {
		this.sharding = new Sharding(count, election, platform);
	}

	Companion whileOff(ElectionPlan plan, ElectionSettings settings, List<ApplicationContext> contexts,
			Audience audience, Executor io) {
		return prepare(new ShardSettings(settings, plan.shards(), true), new ThreadedShardCalls(this.memory, io),
				contexts, audience, "");
	}

	Companion onKubernetes(KubernetesBackend backend, List<ApplicationContext> contexts, Audience audience,
			Executor io) {
		KubernetesShardStore store = backend.shardStore();
		return prepare(new ShardSettings(backend.settings(), backend.plan().shards(), false),
				new ThreadedShardCalls(store, io), contexts, audience, store.permissionsAdvice());
	}

	private Companion prepare(ShardSettings settings, ShardCalls store, List<ApplicationContext> contexts,
			Audience audience, String advice) {
		ApplicationContext first = contexts.get(0);
		WorkMonitor monitor = first.getBean(WorkMonitor.class);
		List<Map.Entry<String, Supplier<ShardTask>>> beans = contexts.stream()
			.flatMap((context) -> DistinctBeans.of(context, ShardTask.class).entrySet().stream())
			.toList();
		IntFunction<List<NamedTask>> tasks = (shard) -> beans.stream()
			.map((bean) -> new NamedTask(bean.getKey(), () -> (term) -> bean.getValue().get().run(shard, term),
					monitor))
			.toList();
		return this.sharding
			.prepare(new ShardSetup(settings, store, tasks, monitor, this.history.follow(audience), advice));
	}

	boolean hasHadEveryShard() {
		return this.history.shardsGrantedSinceStart() >= this.sharding.count();
	}

	@Nullable TermWork workOf(String key) {
		return this.sharding.workOf(key);
	}

	Shards shards() {
		return this.sharding;
	}

	ShardHistory history() {
		return this.history;
	}

	Sharding sharding() {
		return this.sharding;
	}

}
