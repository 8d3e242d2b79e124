package io.leaderelection.consumers;

import java.util.Objects;

import io.leaderelection.LeaderTask;
import io.leaderelection.election.scope.RestartingTask;
import io.leaderelection.spi.TaskFactory;

import org.springframework.context.Lifecycle;
import org.springframework.util.Assert;
import org.springframework.util.ClassUtils;

/**
 * Makes the tasks that {@link LeaderTask} offers.
 */
public final class StandardTasks implements TaskFactory<LeaderTask> {

	@Override
	public LeaderTask of(Lifecycle component) {
		Assert.notNull(component, "The component is null. A listener's container does not exist while beans are made, "
				+ "so name it with LeaderTask.ofListener(id)");
		return new ComponentTask("the component " + ClassUtils.getUserClass(component).getName(),
				(beans) -> Listeners.partsOrSelf(component, beans));
	}

	@Override
	public LeaderTask ofListener(String id) {
		Assert.hasText(id, "The listener's id is blank");
		return new ComponentTask("the listener " + id, (beans) -> {
			Assert.state(beans != null, () -> "LeaderTask.ofListener(\"" + id
					+ "\") must be a bean, directly or through LeaderTask.restarting, to find its listener");
			return Listeners.withId(id, Objects.requireNonNull(beans));
		});
	}

	@Override
	public LeaderTask restarting(LeaderTask task) {
		Assert.notNull(task, "The task is null");
		return new RestartingTask(task);
	}

	// A mark and no wrapper, so that whatever looks inside a task finds it as it was.
	@Override
	public LeaderTask allowingOverlap(LeaderTask task) {
		Assert.notNull(task, "The task is null");
		if (ComponentTask.unwrap(task) instanceof ComponentTask components) {
			components.allowOverlap();
		}
		return task;
	}

}
