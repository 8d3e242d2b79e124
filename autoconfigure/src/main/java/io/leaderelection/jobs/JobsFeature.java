package io.leaderelection.jobs;

import java.util.Optional;

import io.leaderelection.election.context.ElectionStart;
import io.leaderelection.election.context.Feature;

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
