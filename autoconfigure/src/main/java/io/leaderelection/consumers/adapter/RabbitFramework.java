package io.leaderelection.consumers.adapter;

import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

import org.springframework.amqp.rabbit.listener.AbstractMessageListenerContainer;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.context.Lifecycle;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Spring AMQP. Version 4.1 moved the containers' interface to another package, so no
 * signature that has it can be compiled against.
 */
final class RabbitFramework implements Framework {

	@Override
	public List<Adapter> adapters(Object component) {
		if (component instanceof AbstractMessageListenerContainer container) {
			return List.of(new RabbitAdapter(container));
		}
		return isContainer(component) ? List.of(Unseen.container(component)) : List.of();
	}

	@Override
	public Optional<Map<String, Lifecycle>> containers(Object bean) {
		if (!(bean instanceof RabbitListenerEndpointRegistry registry)) {
			return Optional.empty();
		}
		return Optional.of(registry.getListenerContainerIds()
			.stream()
			.collect(Collectors.toMap((id) -> id,
					(id) -> (Lifecycle) ReflectionUtils.invokeMethod(getContainer(), registry, id))));
	}

	@Override
	public void setAutoStartup(Lifecycle container, boolean on) {
		if (isContainer(container)) {
			new BeanWrapperImpl(container).setPropertyValue("autoStartup", on);
		}
	}

	private static Method getContainer() {
		return ClassUtils.getMethod(RabbitListenerEndpointRegistry.class, "getListenerContainer", String.class);
	}

	private static boolean isContainer(Object bean) {
		return getContainer().getReturnType().isInstance(bean);
	}

}
