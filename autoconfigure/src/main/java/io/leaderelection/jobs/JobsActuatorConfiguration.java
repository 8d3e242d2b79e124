package io.leaderelection.jobs;

import io.leaderelection.LeaderJobs;
import io.leaderelection.election.actuate.CheckedWrites;
import io.micrometer.core.instrument.binder.MeterBinder;

import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.actuate.autoconfigure.endpoint.expose.EndpointExposure;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/**
 * Wires the endpoint and the meters of jobs.
 */
@Configuration(proxyBeanMethods = false)
class JobsActuatorConfiguration {

	@Bean
	@ConditionalOnAvailableEndpoint
	ScheduleEndpoint leaderElectionJobsEndpoint(LeaderJobs jobs) {
		return new ScheduleEndpoint(jobs);
	}

	@Bean
	@ConditionalOnAvailableEndpoint(exposure = EndpointExposure.WEB)
	ScheduleWebEndpoint leaderElectionJobsWebEndpoint(ScheduleEndpoint endpoint) {
		return new ScheduleWebEndpoint(endpoint);
	}

	@Bean
	@ConditionalOnAvailableEndpoint(endpoint = ScheduleEndpoint.class, exposure = EndpointExposure.WEB)
	CheckedWrites leaderElectionJobsCheckedWrites() {
		return new CheckedWrites("leaderjobs");
	}

	@Configuration(proxyBeanMethods = false)
	@ConditionalOnClass(MeterBinder.class)
	static class Meters {

		@Bean
		ScheduleMetrics leaderElectionScheduleMetrics(ScheduleReport schedules) {
			return new ScheduleMetrics(schedules);
		}

	}

}
