package io.leaderelection.consumers;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import io.leaderelection.consumers.adapter.Frameworks;
import org.jspecify.annotations.Nullable;

import org.springframework.beans.BeanWrapperImpl;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.context.Lifecycle;
import org.springframework.context.SmartLifecycle;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Finds what runs a listener, which is no bean but an entry of a registry, or a binding.
 */
final class Listeners {

	/** They have the same methods, but share no interface. */
	static final List<String> REGISTRIES = List.of("org.springframework.kafka.config.KafkaListenerEndpointRegistry",
			"org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry",
			"org.springframework.jms.config.JmsListenerEndpointRegistry");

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
		if (isRegistry(target)) {
			return notLeftStopped(List.copyOf(containers(target).values()));
		}
		return standIns.isEmpty() ? List.of(component) : standIns;
	}

	// If auto-startup is off for all, that is only meant to keep them from followers.
	private static List<Lifecycle> notLeftStopped(List<Lifecycle> containers) {
		List<Lifecycle> on = containers.stream().filter((each) -> ((SmartLifecycle) each).isAutoStartup()).toList();
		return on.isEmpty() ? containers : on;
	}

	/** By id, and empty unless the bean is a registry. */
	static Map<String, Lifecycle> containers(Object bean) {
		if (!isRegistry(bean)) {
			return Map.of();
		}
		Method byId = ClassUtils.getMethod(bean.getClass(), "getListenerContainer", String.class);
		ReflectionUtils.makeAccessible(byId);
		Set<?> ids = (Set<?>) new BeanWrapperImpl(bean).getPropertyValue("listenerContainerIds");
		return Objects.requireNonNull(ids)
			.stream()
			.collect(Collectors.toMap(String::valueOf,
					(id) -> (Lifecycle) ReflectionUtils.invokeMethod(byId, bean, id)));
	}

	private static boolean isRegistry(Object bean) {
		return Stream.<Class<?>>iterate(bean.getClass(), Objects::nonNull, Class::getSuperclass)
			.anyMatch((type) -> REGISTRIES.contains(type.getName()));
	}

}
