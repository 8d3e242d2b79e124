package io.leaderelection.consumers;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

import io.leaderelection.LeaderTask;
import io.leaderelection.consumers.adapter.Adapter;
import io.leaderelection.consumers.adapter.Frameworks;
import io.leaderelection.consumers.adapter.StandIn;
import io.leaderelection.election.support.MisconfigurationException;

import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.context.Lifecycle;

/**
 * The components that a context's tasks start and stop, so that Spring must not.
 */
final class LedComponents {

	private final IdentityHashMap<Object, String> taskNames = new IdentityHashMap<>();

	private final List<Led> components = new ArrayList<>();

	/** Finds the components of these task beans. */
	LedComponents(Map<String, Supplier<LeaderTask>> tasks, ListableBeanFactory beans) {
		tasks.forEach((name, bean) -> add(name, bean.get(), beans));
	}

	/** Refuses a task that runs another one's component. */
	void add(String name, LeaderTask task, ListableBeanFactory beans) {
		ComponentTask.bind(task, beans)
			.ifPresent((found) -> found.components()
				.forEach((component) -> add(new Led(name, Proxies.target(component), found.allowsOverlap()))));
	}

	private void add(Led led) {
		String task = led.task();
		Lifecycle component = led.component();
		Object bean = (component instanceof StandIn standIn) ? standIn.original() : component;
		String other = this.taskNames.put(bean, task);
		if (other != null && !other.equals(task)) {
			throw new IllegalStateException("The leader tasks " + other + " and " + task + " both run one component, "
					+ Component.describe(component) + ". Remove one of them");
		}
		this.components.add(led);
		partsOf(component).forEach((part) -> this.taskNames.putIfAbsent(part, task));
	}

	/** Catches what was started behind Spring's back, before the election begins. */
	void checkStopped() {
		for (Led led : this.components) {
			if (led.component().isRunning()
					|| partsOf(led.component()).anyMatch((part) -> ((Lifecycle) part).isRunning())) {
				throw new IllegalStateException(
						"A component of the leader task " + led.task() + " is running before this replica leads: "
								+ Component.describe(led.component()) + ". Remove whatever else starts it, "
								+ "or turn off its auto-startup if it is lazy or belongs to a parent context");
			}
		}
	}

	/** Refuses what would lose or overlap work, and frees what the rest hold already. */
	void takeOver() {
		for (Led led : this.components) {
			for (Adapter adapter : Component.adaptersOf(led.component())) {
				adapter.flaw().ifPresent((flaw) -> {
					throw new MisconfigurationException("The leader task " + led.task()
							+ " would lose or repeat work in a handover, because " + flaw.why() + ".", flaw.remedy());
				});
				adapter.blindSpot().filter((spot) -> !led.allowsOverlap()).ifPresent((spot) -> {
					throw new MisconfigurationException(
							"A handover cannot wait for all the work of the leader task " + led.task() + ", because "
									+ spot.why() + ".",
							spot.remedy() + " If that work may overlap with the next leader's, "
									+ "wrap the task in LeaderTask.allowingOverlap.");
				});
				adapter.release();
			}
		}
	}

	boolean contains(Object bean) {
		return this.taskNames
			.containsKey((bean instanceof StandIn standIn) ? standIn.original() : Proxies.target(bean));
	}

	boolean containsA(Class<?> type) {
		return this.taskNames.keySet().stream().anyMatch(type::isInstance);
	}

	/** Whether it would start one, among parts that Spring also starts without it. */
	boolean isStartedBy(Object bean) {
		return partsOf(bean).anyMatch(this::contains)
				|| this.taskNames.keySet().stream().anyMatch((component) -> Frameworks.starts(bean, component));
	}

	private static Stream<Object> partsOf(Object bean) {
		return Frameworks.parts(bean).stream().map(Proxies::target);
	}

	private record Led(String task, Lifecycle component, boolean allowsOverlap) {
	}

}
