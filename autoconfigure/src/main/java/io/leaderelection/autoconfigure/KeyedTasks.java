package io.leaderelection.autoconfigure;

import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

import io.leaderelection.LeaderTask;
import io.leaderelection.Shards;
import io.leaderelection.runtime.LogText;
import io.leaderelection.task.ComponentTask;
import io.leaderelection.task.LedComponents;
import org.jspecify.annotations.Nullable;

import org.springframework.beans.factory.ListableBeanFactory;

/**
 * The tasks that a context has given to {@link Shards#run}. Only the key's owner may run
 * one, so neither the leader nor Spring's lifecycle may do so too.
 */
final class KeyedTasks {

	private final ListableBeanFactory beans;

	private final AtomicInteger numbers = new AtomicInteger();

	private final Map<String, Supplier<LeaderTask>> open = new ConcurrentHashMap<>();

	/** The names of the leader's tasks, known once the election has started. */
	private volatile @Nullable IdentityHashMap<Object, String> leaderTasks;

	KeyedTasks(ListableBeanFactory beans) {
		this.beans = beans;
	}

	Shards.Registration add(String key, LeaderTask task) {
		String name = "number " + this.numbers.incrementAndGet() + " for the key '" + LogText.of(key) + "'";
		ComponentTask.bind(task, this.beans);
		IdentityHashMap<Object, String> known = this.leaderTasks;
		if (known != null) {
			checkIsNoBean(task, known);
			new LedComponents(Map.of(name, () -> task), this.beans).checkStopped();
		}
		this.open.put(name, () -> task);
		return () -> this.open.remove(name);
	}

	/** For an election that is about to start with these task beans. */
	void checkAgainst(Map<String, Supplier<LeaderTask>> taskBeans) {
		IdentityHashMap<Object, String> known = new IdentityHashMap<>();
		taskBeans.forEach((name, bean) -> known.put(ComponentTask.unwrap(bean.get()), name));
		this.leaderTasks = known;
		this.open.values().forEach((task) -> checkIsNoBean(task.get(), known));
	}

	private static void checkIsNoBean(LeaderTask task, IdentityHashMap<Object, String> taskBeans) {
		String bean = taskBeans.get(ComponentTask.unwrap(task));
		if (bean != null) {
			throw new IllegalStateException("The task given to Shards.run is the bean '" + bean
					+ "', which the leader runs as well. Give it a LeaderTask that is no bean");
		}
	}

	/** The given tasks and these, by name. */
	Map<String, Supplier<LeaderTask>> and(Map<String, Supplier<LeaderTask>> taskBeans) {
		Map<String, Supplier<LeaderTask>> all = new LinkedHashMap<>(taskBeans);
		all.putAll(this.open);
		return all;
	}

}
