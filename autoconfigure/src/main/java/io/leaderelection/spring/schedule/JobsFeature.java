package io.leaderelection.spring.schedule;

import java.util.Optional;

import io.leaderelection.actuate.ScheduleReport;
import io.leaderelection.spring.context.ElectionStart;
import io.leaderelection.spring.context.Feature;

/**
 * Plugs jobs into the election.
 */
record JobsFeature(ScheduleReport schedules) implements Feature {

	@Override
	public void addTo(ElectionStart start) {
		BeanJobs.addTo(start);
	}

	@Override
	public Optional<Report> report() {
		return Optional.of(this.schedules);
	}

}
