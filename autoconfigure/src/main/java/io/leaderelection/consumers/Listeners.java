package io.leaderelection.consumers;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

import io.leaderelection.consumers.adapter.Frameworks;
import org.jspecify.annotations.Nullable;

import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.context.Lifecycle;
import org.springframework.context.SmartLifecycle;

/**
 * Finds what runs a listener, which is no bean but an entry of a registry, or a binding.
 */
final class Listeners {

	private Listeners() {
	}

	static List<Lifecycle> withId(String id, ListableBeanFactory beans) {
		Set<String> known = ids(beans);
		List<Lifecycle> found = new ArrayList<>();
		registries(beans).forEach((containers) -> Optional.ofNullable(containers.get(id)).ifPresent(found::add));
		found.addAll(Frameworks.othersWithId(id, beans));
		if (found.isEmpty()) {
			throw new IllegalStateException("LeaderTask.ofListener(\"" + id + "\") names no listener. "
					+ (known.isEmpty() ? "This context has no Kafka, JMS or RabbitMQ listener, and no input binding"
							: "The known ids are " + String.join(", ", known)));
		}
		return found.stream().distinct().toList();
	}

	static Set<String> ids(ListableBeanFactory beans) {
		Set<String> ids = new TreeSet<>(Frameworks.otherIds(beans));
		registries(beans).forEach((containers) -> ids.addAll(containers.keySet()));
		return ids;
	}

	private static Stream<Map<String, Lifecycle>> registries(ListableBeanFactory beans) {
		return beans.getBeansOfType(Lifecycle.class, false, false).values().stream().map(Listeners::containers);
	}

	/** A registry does not say what becomes of its containers, so they stand for it. */
	static List<Lifecycle> partsOrSelf(Lifecycle component, @Nullable ListableBeanFactory beans) {
		Lifecycle target = Proxies.target(component);
		List<Lifecycle> standIns = (beans != null) ? Frameworks.standIns(target, beans) : List.of();
		return Frameworks.containers(target)
			.map((containers) -> notLeftStopped(List.copyOf(containers.values())))
			.orElse(standIns.isEmpty() ? List.of(component) : standIns);
	}

	// If auto-startup is off for all, that is only meant to keep them from followers.
	private static List<Lifecycle> notLeftStopped(List<Lifecycle> containers) {
		List<Lifecycle> on = containers.stream().filter((each) -> ((SmartLifecycle) each).isAutoStartup()).toList();
		return on.isEmpty() ? containers : on;
	}

	/** By id, and empty unless the bean is a registry. */
	static Map<String, Lifecycle> containers(Object bean) {
		return Frameworks.containers(bean).orElse(Map.of());
	}

}
