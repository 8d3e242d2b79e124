package io.leaderelection.consumers.adapter;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

import org.springframework.beans.BeanWrapperImpl;
import org.springframework.context.Lifecycle;
import org.springframework.jms.config.JmsListenerEndpointRegistry;
import org.springframework.jms.listener.AbstractMessageListenerContainer;
import org.springframework.jms.listener.MessageListenerContainer;

/**
 * Spring JMS.
 */
final class JmsFramework implements Framework {

	@Override
	public List<Adapter> adapters(Object component) {
		if (component instanceof AbstractMessageListenerContainer container) {
			return List.of(new JmsAdapter(container));
		}
		return (component instanceof MessageListenerContainer) ? List.of(Unseen.container(component)) : List.of();
	}

	@Override
	public Optional<Map<String, Lifecycle>> containers(Object bean) {
		if (!(bean instanceof JmsListenerEndpointRegistry registry)) {
			return Optional.empty();
		}
		return Optional.of(registry.getListenerContainerIds()
			.stream()
			.collect(Collectors.toMap((id) -> id, registry::getListenerContainer)));
	}

	@Override
	public void setAutoStartup(Lifecycle container, boolean on) {
		if (container instanceof MessageListenerContainer) {
			// Every container has this property, but their interface does not.
			new BeanWrapperImpl(container).setPropertyValue("autoStartup", on);
		}
	}

}
