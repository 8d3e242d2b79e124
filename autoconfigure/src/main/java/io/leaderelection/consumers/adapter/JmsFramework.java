package io.leaderelection.consumers.adapter;

import java.util.List;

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

}
