package io.leaderelection.jobs;

import io.leaderelection.LeaderJobs;
import io.leaderelection.election.context.ElectionHost;
import io.leaderelection.election.driver.Election;

import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Role;

/**
 * Wires fixed and keyed jobs.
 */
@Configuration(proxyBeanMethods = false)
class JobsConfiguration {

	@Bean
	@Role(BeanDefinition.ROLE_INFRASTRUCTURE)
	static ScheduledBeans leaderScheduledBeans(ConfigurableListableBeanFactory beans) {
		return new ScheduledBeans(beans);
	}

	@Bean
	ScheduleReport leaderElectionScheduleReport(Election election, ScheduledBeans scheduled) {
		return new ScheduleReport(election, scheduled);
	}

	@Bean
	JobsFeature leaderElectionJobsFeature(ScheduleReport schedules) {
		return new JobsFeature(schedules);
	}

	@Bean
	Startup leaderElectionJobsStartup(ApplicationContext context) {
		return new Startup(context);
	}

	@Bean
	@Lazy
	LeaderJobs leaderElectionJobs(ElectionHost host, ScheduleReport schedules, Startup startup) {
		return new ElectionJobs(host.election(), host::isOff, schedules, startup);
	}

}
