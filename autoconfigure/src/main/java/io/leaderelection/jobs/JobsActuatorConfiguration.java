package io.leaderelection.jobs;

import io.leaderelection.LeaderJobs;
import io.leaderelection.election.actuate.CheckedWrites;

import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.actuate.autoconfigure.endpoint.expose.EndpointExposure;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/**
 * Wires the endpoint of jobs.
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

}
