package io.leaderelection.consumers.adapter;

import org.springframework.context.Lifecycle;

/**
 * Runs a bean that a task cannot simply start and stop.
 */
public interface StandIn extends Lifecycle {

	/** The bean, by which two of these are told to be the same. */
	Object original();

}
