package io.leaderelection.guard.redelivery;

import java.lang.reflect.Field;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.util.ReflectionUtils;

/**
 * Prepares the containers of a Kafka, RabbitMQ or JMS registry. A registry tells nobody
 * of a later one, and may start it at once, so its map is replaced.
 */
record RegistryRedelivery(Redeliveries all) implements Redelivery {

	private static final String FIELD = "listenerContainers";

	@Override
	@SuppressWarnings({ "unchecked", "serial" })
	public boolean keepRefused(Object component) {
		Object registry = Objects.requireNonNullElse(AopProxyUtils.getSingletonTarget(component), component);
		Field field = ReflectionUtils.findField(registry.getClass(), FIELD, Map.class);
		if (field == null
				|| !field.getDeclaringClass().getName().matches("org\\.springframework\\..*ListenerEndpointRegistry")) {
			return false;
		}
		Map<String, Object> preparing = new ConcurrentHashMap<>() {

			@Override
			public Object put(String id, Object container) {
				all().keepRefused(container);
				return super.put(id, container);
			}

		};
		DirectFieldAccessor fields = new DirectFieldAccessor(registry);
		((Map<String, Object>) Objects.requireNonNull(fields.getPropertyValue(FIELD))).forEach(preparing::put);
		fields.setPropertyValue(FIELD, preparing);
		return true;
	}

}
