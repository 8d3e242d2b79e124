package io.leaderelection.consumers;

import java.util.Map;
import java.util.function.Supplier;

import io.leaderelection.LeaderTask;
import io.leaderelection.election.context.Feature;
import io.leaderelection.election.context.LedListeners;
import io.leaderelection.election.context.TaskBeans;

import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.core.env.Environment;

/**
 * Wires the tasks that run components.
 */
@Configuration(proxyBeanMethods = false)
@ImportRuntimeHints(TaskRuntimeHints.class)
class ConsumersConfiguration {

	@Bean
	Feature leaderElectionConsumers() {
		return (start) -> {
			start.beforeEachTask(ComponentTask::bind);
			for (ApplicationContext context : start.contexts()) {
				Map<String, Supplier<LeaderTask>> beans = TaskBeans.in(context);
				TasksForKeys keyed = context.getBean(TasksForKeys.class);
				keyed.checkAgainst(beans);
				new LedComponents(keyed.and(beans), context).checkStopped();
			}
		};
	}

	@Bean
	SmartInitializingSingleton leaderElectionComponents(ConfigurableListableBeanFactory beans, TasksForKeys keyed) {
		return () -> {
			Map<String, Supplier<LeaderTask>> tasks = keyed.and(TaskBeans.in(beans));
			if (tasks.values().stream().anyMatch((task) -> ComponentTask.bind(task.get(), beans).isPresent())) {
				SpringHandsOff.install(beans, () -> new LedComponents(tasks, beans));
			}
		};
	}

	@Bean
	LedListeners leaderElectionLedListeners(ConfigurableListableBeanFactory beans) {
		return (id) -> Listeners.ids(beans).contains(id) && Listeners.withId(id, beans)
			.stream()
			.allMatch(new LedComponents(TaskBeans.in(beans), beans)::contains);
	}

	@Bean
	TasksForKeys leaderElectionKeyedTasks(ConfigurableListableBeanFactory beans) {
		return new TasksForKeys(beans);
	}

	@Configuration(proxyBeanMethods = false)
	@ConditionalOnClass(
			name = { "org.springframework.jms.listener.SimpleMessageListenerContainer", "jakarta.jms.Message" })
	static class Jms {

		@Bean
		static LateConnections leaderElectionLateConnections(ListableBeanFactory beans, Environment environment) {
			return new LateConnections(() -> beans.getBeanNamesForType(LeaderTask.class, true, false).length > 0
					|| Binder.get(environment).bind("leader-election.shards", String.class).isBound());
		}

	}

}
