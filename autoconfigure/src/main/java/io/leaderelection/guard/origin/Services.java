package io.leaderelection.guard.origin;

import java.util.ArrayDeque;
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
		Set<String> seen = new HashSet<>();
		Deque<String> waiting = new ArrayDeque<>();
		types.forEach((name, type) -> {
			if (Receivers.isReceiver(type)) {
				waiting.add(name);
			}
		});
		while (!waiting.isEmpty()) {
			String name = waiting.remove();
			Class<?> type = types.get(name);
			if (seen.add(name) && type != null && AnnotatedMethods.mayBeOn(type)) {
				REACHED.add(ClassUtils.getUserClass(type));
				waiting.addAll(List.of(beans.getDependenciesForBean(name)));
			}
		}
	}

	static boolean includes(Class<?> type) {
		return REACHED.contains(type);
	}

}
