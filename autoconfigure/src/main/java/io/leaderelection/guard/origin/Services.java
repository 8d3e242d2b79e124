package io.leaderelection.guard.origin;

import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;

import io.leaderelection.election.scan.AnnotatedMethods;

import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.util.ClassUtils;

/**
 * Knows the beans that requests and messages can reach.
 */
public final class Services {

	private static final Set<Class<?>> REACHED = Collections
		.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

	private Services() {
	}

	/** Finds them among a context's beans, by what its receivers depend on. */
	public static void findIn(ConfigurableListableBeanFactory beans, Map<String, Class<?>> types) {
		List<String> receivers = types.entrySet()
			.stream()
			.filter((bean) -> Receivers.isReceiver(bean.getValue()))
			.map(Map.Entry::getKey)
			.toList();
		REACHED.addAll(reachedFrom(receivers, beans, types));
	}

	/** The classes of these beans, and of the application's beans that they depend on. */
	public static Set<Class<?>> reachedFrom(Collection<String> names, ConfigurableListableBeanFactory beans,
			Map<String, Class<?>> types) {
		Set<Class<?>> reached = new HashSet<>();
		Set<String> seen = new HashSet<>();
		Deque<String> waiting = new ArrayDeque<>(names);
		while (!waiting.isEmpty()) {
			String name = waiting.remove();
			Class<?> type = types.get(name);
			if (seen.add(name) && type != null && AnnotatedMethods.mayBeOn(type)) {
				reached.add(ClassUtils.getUserClass(type));
				waiting.addAll(List.of(beans.getDependenciesForBean(name)));
			}
		}
		return reached;
	}

	static boolean includes(Class<?> type) {
		return REACHED.contains(type);
	}

}
