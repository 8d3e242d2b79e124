package io.leaderelection.events;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.ApplicationListener;
import org.springframework.context.PayloadApplicationEvent;
import org.springframework.context.event.SimpleApplicationEventMulticaster;
import org.springframework.context.support.AbstractApplicationContext;
import org.springframework.core.ResolvableType;

import io.leaderelection.LeadershipGrantedEvent;

/**
 * Publishes to a context's listeners and its parents', on the calling thread, each
 * shielded from the others' exceptions. The context's own multicaster stops at the first
 * exception, and may have been made asynchronous, which would break order and drain.
 * <p>
 * For one thread at a time.
 */
public final class IsolatingEventPublisher implements ApplicationEventPublisher {

	private static final Logger logger = LoggerFactory.getLogger(IsolatingEventPublisher.class);

	private final ApplicationContext context;

	private final Map<ApplicationContext, Multicaster> multicasters = new HashMap<>();

	public IsolatingEventPublisher(ApplicationContext context) {
		this.context = context;
	}

	@Override
	public void publishEvent(Object event) {
		ApplicationEvent wrapped = (event instanceof ApplicationEvent plain) ? plain
				: new PayloadApplicationEvent<>(this.context, event);
		for (ApplicationContext next = this.context; next instanceof AbstractApplicationContext current; next = next
			.getParent()) {
			List<ApplicationListener<?>> listeners = List.copyOf(current.getApplicationListeners());
			Multicaster multicaster = this.multicasters.get(current);
			if (multicaster == null || !multicaster.listeners.equals(listeners)) {
				multicaster = new Multicaster(current, listeners);
				this.multicasters.put(current, multicaster);
			}
			multicaster.multicastEvent(wrapped);
			multicaster.prepareForGrant(wrapped);
		}
	}

	private static final class Multicaster extends SimpleApplicationEventMulticaster {

		private final List<ApplicationListener<?>> listeners;

		Multicaster(AbstractApplicationContext context, List<ApplicationListener<?>> listeners) {
			super(context.getBeanFactory());
			this.listeners = listeners;
			setErrorHandler((ex) -> logger.error("A listener failed on a leadership event", ex));
			listeners.forEach(this::addApplicationListener);
			for (String name : context.getBeanNamesForType(ApplicationListener.class, true, false)) {
				addApplicationListenerBean(name);
			}
		}

		// Finding an event's listeners is slow the first time, and cached from then on.
		void prepareForGrant(ApplicationEvent fromSameSource) {
			getApplicationListeners(fromSameSource,
					ResolvableType.forClassWithGenerics(PayloadApplicationEvent.class, LeadershipGrantedEvent.class));
		}

	}

}
