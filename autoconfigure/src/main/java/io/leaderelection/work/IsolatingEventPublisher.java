package io.leaderelection.work;

import java.util.List;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.ApplicationListener;
import org.springframework.context.PayloadApplicationEvent;
import org.springframework.context.event.SimpleApplicationEventMulticaster;
import org.springframework.context.support.AbstractApplicationContext;

/**
 * Publishes to a context's listeners and its parents', on the calling thread, each
 * shielded from the others' exceptions. The context's own multicaster stops at the first
 * exception, and may have been made asynchronous, which would break order and drain.
 */
public final class IsolatingEventPublisher implements ApplicationEventPublisher {

	private static final Logger logger = LoggerFactory.getLogger(IsolatingEventPublisher.class);

	private final ApplicationContext context;

	public IsolatingEventPublisher(ApplicationContext context) {
		this.context = context;
	}

	@Override
	public void publishEvent(Object event) {
		ApplicationEvent wrapped = (event instanceof ApplicationEvent plain) ? plain
				: new PayloadApplicationEvent<>(this.context, event);
		for (ApplicationContext next = this.context; next instanceof AbstractApplicationContext current; next = next
			.getParent()) {
			SimpleApplicationEventMulticaster multicaster = new SimpleApplicationEventMulticaster(
					current.getBeanFactory());
			multicaster.setErrorHandler((ex) -> logger.error("A listener failed on {}", event, ex));
			List.copyOf(current.getApplicationListeners()).forEach(multicaster::addApplicationListener);
			for (String name : current.getBeanNamesForType(ApplicationListener.class, true, false)) {
				multicaster.addApplicationListenerBean(name);
			}
			multicaster.multicastEvent(wrapped);
		}
	}

}
