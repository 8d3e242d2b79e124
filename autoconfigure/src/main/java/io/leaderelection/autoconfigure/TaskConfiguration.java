package io.leaderelection.autoconfigure;

import java.util.Map;
import java.util.function.Supplier;

import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.ImportRuntimeHints;

import io.leaderelection.LeaderTask;
import io.leaderelection.task.ComponentTask;
import io.leaderelection.task.LedComponents;
import io.leaderelection.task.SpringHandsOff;
import io.leaderelection.task.TaskRuntimeHints;

/**
 * Wires the tasks that run a component.
 */
@Configuration(proxyBeanMethods = false)
@ImportRuntimeHints(TaskRuntimeHints.class)
class TaskConfiguration {

	@Bean
	SmartInitializingSingleton leaderElectionComponents(ConfigurableListableBeanFactory beans, KeyedTasks keyed) {
		return () -> {
			Map<String, Supplier<LeaderTask>> tasks = keyed.and(TaskBeans.in(beans));
			if (tasks.values().stream().anyMatch((task) -> ComponentTask.bind(task.get(), beans).isPresent())) {
				SpringHandsOff.install(beans, () -> new LedComponents(tasks, beans));
			}
		};
	}

}
