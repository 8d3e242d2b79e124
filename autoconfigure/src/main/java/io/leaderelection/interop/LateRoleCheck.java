package io.leaderelection.interop;

import java.util.Set;

import io.leaderelection.election.support.MisconfigurationException;

import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.integration.endpoint.AbstractEndpoint;
import org.springframework.integration.support.SmartLifecycleRoleController;

/**
 * Refuses an endpoint that takes one of the election's roles once the tasks are fixed. It
 * would start on a follower or not at all, and no handover would wait for it.
 */
record LateRoleCheck(Set<String> roles, SmartLifecycleRoleController controller) implements BeanPostProcessor {

	@Override
	public Object postProcessAfterInitialization(Object bean, String name) {
		if (bean instanceof AbstractEndpoint endpoint && this.roles.contains(endpoint.getRole())
				&& this.controller.removeLifecycle(endpoint)) {
			throw new MisconfigurationException(
					"The endpoint " + name + " has the role '" + endpoint.getRole()
							+ "', and was made after startup, so no task would run it.",
					"Declare it as a bean. Or remove the role, register its flow with autoStartup(false), "
							+ "and call LeaderTask.of(flow).run(term) in a task.");
		}
		return bean;
	}

}
