package io.leaderelection.election.context;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

import io.leaderelection.LeaderTask;
import io.leaderelection.election.scope.NamedTask;
import io.leaderelection.election.scope.RestartingTask;
import io.leaderelection.election.scope.WorkMonitor;

import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.context.ApplicationContext;

/**
 * Finds a context's {@link LeaderTask}s.
 */
public final class TaskBeans {

	private TaskBeans() {
	}

	static void addTo(ElectionStart start, ApplicationContext context) {
		WorkMonitor monitor = context.getBean(WorkMonitor.class);
		in(context).forEach((name, bean) -> start.addTask(new NamedTask(name, () -> {
			// A refresh may have replaced the bean.
			LeaderTask task = bean.get();
			start.prepare(task, context);
			return task;
		}, monitor)));
	}

	/** Leaves out a bean that another one restarts, or it would run twice at once. */
	public static Map<String, Supplier<LeaderTask>> in(ListableBeanFactory beans) {
		Map<String, Supplier<LeaderTask>> tasks = DistinctBeans.of(beans, LeaderTask.class);
		Set<LeaderTask> restarted = Collections.newSetFromMap(new IdentityHashMap<>());
		tasks.values()
			.stream()
			.map(Supplier::get)
			.filter(RestartingTask.class::isInstance)
			.forEach((task) -> restarted.add(RestartingTask.unwrap(task)));
		tasks.keySet().removeIf((name) -> restarted.contains(beans.getBean(name)));
		return tasks;
	}

}
