package io.leaderelection.autoconfigure;

import java.util.ArrayList;
import java.util.List;

import org.springframework.context.ApplicationContext;

import io.leaderelection.LeaderTask;
import io.leaderelection.runtime.NamedTask;

/**
 * Finds a context's {@link LeaderTask}s.
 */
final class TaskBeans {

	private TaskBeans() {
	}

	static List<NamedTask> of(ApplicationContext context) {
		List<NamedTask> tasks = new ArrayList<>();
		DistinctBeans.of(context, LeaderTask.class)
			.forEach((name, bean) -> tasks.add(new NamedTask(name, (term) -> bean.get().run(term))));
		context.getBeansOfType(LeaderTaskSource.class).values().forEach((source) -> tasks.addAll(source.tasks()));
		return tasks;
	}

}
