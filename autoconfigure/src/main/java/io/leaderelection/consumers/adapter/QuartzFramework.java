package io.leaderelection.consumers.adapter;

import java.util.List;

import org.springframework.scheduling.quartz.SchedulerFactoryBean;

/**
 * Quartz, as Spring sets it up.
 */
final class QuartzFramework implements Framework {

	@Override
	public List<Adapter> adapters(Object component) {
		return (component instanceof SchedulerFactoryBean factory) ? List.of(new QuartzAdapter(factory)) : List.of();
	}

}
