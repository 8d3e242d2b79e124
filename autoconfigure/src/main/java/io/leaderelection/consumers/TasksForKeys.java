package io.leaderelection.consumers;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

import io.leaderelection.LeaderTask;
import io.leaderelection.Shards;
import io.leaderelection.election.support.LogText;
import org.jspecify.annotations.Nullable;

import org.springframework.beans.factory.ListableBeanFactory;

/**
 * The tasks that a context has given to {@link Shards#run}. Only the key's owner may run
 * one, so neither the leader nor Spring's lifecycle may do so too.
 */
public final class TasksForKeys {

	private final ListableBeanFactory beans;

	private final AtomicInteger numbers = new AtomicInteger();

	private final Map<String, Supplier<LeaderTask>> open = new ConcurrentHashMap<>();

	/** Known once the election has started. */
	private volatile @Nullable Map<String, Supplier<LeaderTask>> leaderTasks;

	public TasksForKeys(ListableBeanFactory beans) {
		this.beans = beans;
	}

	public Shards.Registration add(String key, LeaderTask task) {
		String name = "number " + this.numbers.incrementAndGet() + " for the key '" + LogText.of(key) + "'";
		boolean runsComponents = ComponentTask.bind(task, this.beans).isPresent();
		Map<String, Supplier<LeaderTask>> known = this.leaderTasks;
		if (known != null) {
			checkIsNoBean(task, known);
		}
		if (known != null && runsComponents) {
			// One that is stopped here may be running for its other task elsewhere.
			new LedComponents(and(known), this.beans).add(name, task, this.beans);
			LedComponents added = new LedComponents(Map.of(name, () -> task), this.beans);
			added.checkStopped();
			added.takeOver();
		}
		this.open.put(name, () -> task);
		return () -> this.open.remove(name);
	}

	/** For an election that is about to start with these task beans. */
	void checkAgainst(Map<String, Supplier<LeaderTask>> taskBeans) {
		this.leaderTasks = taskBeans;
		this.open.values().forEach((task) -> checkIsNoBean(task.get(), taskBeans));
	}

	private static void checkIsNoBean(LeaderTask task, Map<String, Supplier<LeaderTask>> taskBeans) {
		taskBeans.forEach((name, bean) -> {
			if (ComponentTask.unwrap(bean.get()) == ComponentTask.unwrap(task)) {
				throw new IllegalStateException("The task given to Shards.run is the bean '" + name
						+ "', which the leader runs as well. Give it a LeaderTask that is no bean");
			}
		});
	}

	/** The given tasks and these, by name. */
	public Map<String, Supplier<LeaderTask>> and(Map<String, Supplier<LeaderTask>> taskBeans) {
		Map<String, Supplier<LeaderTask>> all = new LinkedHashMap<>(taskBeans);
		all.putAll(this.open);
		return all;
	}

}
