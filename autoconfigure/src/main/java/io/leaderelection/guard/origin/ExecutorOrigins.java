package io.leaderelection.guard.origin;

import java.util.Objects;
import java.util.concurrent.CompletableFuture;

import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.core.task.TaskDecorator;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

/**
 * Has Spring's executors carry the origin of whoever gives them a task.
 */
public final class ExecutorOrigins implements BeanPostProcessor {

	private static final String DECORATOR = "taskDecorator";

	@Override
	public Object postProcessAfterInitialization(Object bean, String name) {
		if ((bean instanceof ThreadPoolTaskExecutor || bean instanceof SimpleAsyncTaskExecutor)
				&& !(bean instanceof TaskScheduler)) {
			DirectFieldAccessor executor = new DirectFieldAccessor(
					Objects.requireNonNullElse(AopProxyUtils.getSingletonTarget(bean), bean));
			TaskDecorator own = (TaskDecorator) executor.getPropertyValue(DECORATOR);
			executor.setPropertyValue(DECORATOR,
					(TaskDecorator) (task) -> (own != null) ? own.decorate(carry(task)) : carry(task));
		}
		return bean;
	}

	private static Runnable carry(Runnable task) {
		Origin origin = Origin.ofThisThread();
		// A later stage is handed over by whoever completes the one before, not by its
		// author.
		if (origin == Origin.EVERY_REPLICA && task instanceof CompletableFuture.AsynchronousCompletionTask) {
			return task;
		}
		return () -> origin.run(task);
	}

}
