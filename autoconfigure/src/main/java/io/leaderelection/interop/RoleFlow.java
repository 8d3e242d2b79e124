package io.leaderelection.interop;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

import io.leaderelection.LeaderTask;

import org.springframework.beans.DirectFieldAccessor;
import org.springframework.context.Lifecycle;
import org.springframework.context.Phased;
import org.springframework.context.SmartLifecycle;
import org.springframework.integration.dsl.IntegrationFlow;
import org.springframework.integration.dsl.IntegrationFlowDefinition;
import org.springframework.integration.endpoint.AbstractEndpoint;
import org.springframework.integration.support.SmartLifecycleRoleController;

/**
 * The endpoints that have one of the election's roles, as one flow for a task to run.
 * Spring Integration would stop them at an event, without waiting for their messages.
 */
final class RoleFlow implements IntegrationFlow, Lifecycle {

	/** In the order of their start. */
	private final List<SmartLifecycle> endpoints;

	private RoleFlow(List<SmartLifecycle> endpoints) {
		this.endpoints = endpoints;
	}

	/** Takes the role's components from the controller, and gives their tasks by name. */
	@SuppressWarnings("unchecked")
	static Map<String, LeaderTask> tasksOf(String role, SmartLifecycleRoleController controller) {
		if (!controller.getRoles().contains(role)) {
			return Map.of();
		}
		Map<String, List<SmartLifecycle>> all = (Map<String, List<SmartLifecycle>>) Objects
			.requireNonNull(new DirectFieldAccessor(controller).getPropertyValue("lifecycles"));
		Map<String, LeaderTask> tasks = new LinkedHashMap<>();
		List<SmartLifecycle> endpoints = new ArrayList<>();
		for (SmartLifecycle component : List.copyOf(all.getOrDefault(role, List.of()))) {
			controller.removeLifecycle(component);
			if (component instanceof AbstractEndpoint) {
				endpoints.add(component);
			}
			else {
				tasks.put("role:" + role + ":" + tasks.size(), LeaderTask.of(component));
			}
		}
		if (!endpoints.isEmpty()) {
			endpoints.sort(Comparator.comparingInt(Phased::getPhase));
			tasks.put("role:" + role, LeaderTask.of(new RoleFlow(endpoints)));
		}
		return tasks;
	}

	@Override
	public Map<Object, String> getIntegrationComponents() {
		Map<Object, String> components = new LinkedHashMap<>();
		this.endpoints.forEach((endpoint) -> components.put(endpoint, endpoint.toString()));
		return components;
	}

	@Override
	public void configure(IntegrationFlowDefinition<?> flow) {
		throw new UnsupportedOperationException("The endpoints of a role exist already");
	}

	@Override
	public void start() {
		this.endpoints.forEach(Lifecycle::start);
	}

	@Override
	public void stop() {
		for (int i = this.endpoints.size() - 1; i >= 0; i--) {
			this.endpoints.get(i).stop();
		}
	}

	@Override
	public boolean isRunning() {
		return this.endpoints.stream().anyMatch(Lifecycle::isRunning);
	}

}
