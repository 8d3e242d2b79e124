package org.springframework.cloud.kubernetes.commons.leader.election.events;

import org.springframework.context.ApplicationEvent;

/**
 * Stands in for the class of Spring Cloud Kubernetes 5, which needs Boot 4.
 */
public final class StartLeadingEvent extends ApplicationEvent {

	public StartLeadingEvent(Object identity) {
		super(identity);
	}

}
