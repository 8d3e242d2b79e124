package io.leaderelection.autoconfigure;

import io.leaderelection.election.actuate.MicrometerWorkMonitor;
import io.leaderelection.election.actuate.SkippedSchedules;
import io.leaderelection.election.driver.Election;
import io.leaderelection.election.scope.WorkMonitor;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.observation.ObservationRegistry;

import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;

/**
 * Wires Micrometer's {@link WorkMonitor}. It is never lazy, since work may first need it
 * during a shutdown, when no bean can be made.
 */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(MeterRegistry.class)
class WorkMonitorConfiguration {

	@Bean
	@Lazy(false)
	WorkMonitor leaderElectionWorkMonitor(Election election, ObjectProvider<ObservationRegistry> observations,
			ObjectProvider<MeterRegistry> meters) {
		return new MicrometerWorkMonitor(() -> election.settings().lease(),
				observations.getIfUnique(() -> ObservationRegistry.NOOP), meters.getIfUnique());
	}

	@Bean
	SkippedSchedules leaderElectionSkippedSchedules() {
		return new SkippedSchedules();
	}

}
