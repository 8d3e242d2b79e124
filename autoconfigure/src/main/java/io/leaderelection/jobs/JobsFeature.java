package io.leaderelection.jobs;

import java.util.List;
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

	@Override
	public List<? extends Meters> meters() {
		return this.schedules.jobs().stream().map((job) -> new ScheduleMetrics(this.schedules, job)).toList();
	}

}
