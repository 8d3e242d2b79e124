package io.leaderelection.spring.context;

import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

import io.leaderelection.LeaderTask;
import io.leaderelection.scope.NamedTask;
import io.leaderelection.scope.RestartingTask;
import io.leaderelection.scope.WorkMonitor;
import io.leaderelection.spring.task.ComponentTask;
import io.leaderelection.spring.task.LedComponents;

import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.context.ApplicationContext;

/**
 * Finds a context's {@link LeaderTask}s.
 */
public final class TaskBeans {

	private TaskBeans() {
	}

	/** For an election that is about to start. */
	public static List<NamedTask> of(ApplicationContext context) {
		Map<String, Supplier<LeaderTask>> beans = in(context);
		TasksForKeys keyed = context.getBean(TasksForKeys.class);
		keyed.checkAgainst(beans);
		new LedComponents(keyed.and(beans), context).checkStopped();
		WorkMonitor monitor = context.getBean(WorkMonitor.class);
		List<NamedTask> tasks = new ArrayList<>();
		beans.forEach((name, bean) -> tasks.add(new NamedTask(name, () -> {
			// A refresh may have replaced the bean.
			LeaderTask task = bean.get();
			ComponentTask.bind(task, context);
			return task;
		}, monitor)));
		context.getBeansOfType(LeaderTaskSource.class).values().forEach((source) -> tasks.addAll(source.tasks()));
		return tasks;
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
