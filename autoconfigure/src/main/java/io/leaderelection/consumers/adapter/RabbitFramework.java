package io.leaderelection.consumers.adapter;

import java.util.List;

import org.springframework.amqp.rabbit.listener.AbstractMessageListenerContainer;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry;
import org.springframework.util.ClassUtils;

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

	private static boolean isContainer(Object bean) {
		return ClassUtils.getMethod(RabbitListenerEndpointRegistry.class, "getListenerContainer", String.class)
			.getReturnType()
			.isInstance(bean);
	}

}
