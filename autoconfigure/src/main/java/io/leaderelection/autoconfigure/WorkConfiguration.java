package io.leaderelection.autoconfigure;

import java.util.Map;
import java.util.function.Supplier;

import io.leaderelection.KeyedJob;
import io.leaderelection.LeaderJobs;
import io.leaderelection.LeaderTask;
import io.leaderelection.Shards;
import io.leaderelection.config.ElectionPlan;
import io.leaderelection.scope.WorkMonitor;
import io.leaderelection.spring.context.CheckedShards;
import io.leaderelection.spring.context.DistinctBeans;
import io.leaderelection.spring.context.ElectionHost;
import io.leaderelection.spring.context.ShardUseCheck;
import io.leaderelection.spring.context.TaskBeans;
import io.leaderelection.spring.context.TasksForKeys;
import io.leaderelection.spring.schedule.ElectionJobs;
import io.leaderelection.spring.schedule.ScheduledBeans;
import io.leaderelection.spring.task.ComponentTask;
import io.leaderelection.spring.task.LedComponents;
import io.leaderelection.spring.task.SpringHandsOff;
import io.leaderelection.spring.task.TaskRuntimeHints;
import org.jspecify.annotations.Nullable;

import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingClass;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Role;

/**
 * Wires the work that terms run: tasks, jobs and shards. No condition decides on shards,
 * so that their property can still be set after AOT processing.
 */
@Configuration(proxyBeanMethods = false)
@ImportRuntimeHints(TaskRuntimeHints.class)
class WorkConfiguration {

	/** Stands in for that of {@link WorkMonitorConfiguration}. */
	@Bean
	@Lazy(false)
	@ConditionalOnMissingClass("io.micrometer.core.instrument.MeterRegistry")
	WorkMonitor leaderElectionNoWorkMonitor() {
		return WorkMonitor.NONE;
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
	@Role(BeanDefinition.ROLE_INFRASTRUCTURE)
	static ScheduledBeans leaderScheduledBeans(ConfigurableListableBeanFactory beans) {
		return new ScheduledBeans(beans, () -> DistinctBeans.of(beans, KeyedJob.class));
	}

	@Bean
	@Lazy
	LeaderJobs leaderElectionJobs(ElectionHost host, ScheduledBeans scheduled) {
		return new ElectionJobs(host.election(), host::isOff, scheduled);
	}

	/** Spring takes a null bean for none, so an {@code Optional} of it is empty. */
	@Bean
	@Nullable Shards leaderElectionShards(ElectionHost host, TasksForKeys tasks) {
		return host.shards().map((shards) -> new CheckedShards(shards.shards(), tasks)).orElse(null);
	}

	@Bean
	TasksForKeys leaderElectionKeyedTasks(ConfigurableListableBeanFactory beans) {
		return new TasksForKeys(beans);
	}

	@Bean
	ShardUseCheck leaderElectionShardUseCheck(ConfigurableApplicationContext context, ElectionPlan plan) {
		return new ShardUseCheck(context, plan.shards() > 0);
	}

}
