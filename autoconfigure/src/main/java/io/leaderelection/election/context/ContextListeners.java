package io.leaderelection.election.context;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

import io.leaderelection.LeadershipGrantedEvent;
import io.leaderelection.election.driver.Election;
import io.leaderelection.election.scope.EventListeners;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.beans.BeansException;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.ApplicationListener;
import org.springframework.context.PayloadApplicationEvent;
import org.springframework.context.event.SimpleApplicationEventMulticaster;
import org.springframework.context.support.AbstractApplicationContext;
import org.springframework.core.ResolvableType;

/**
 * The listeners of some contexts, to be called one by one. A context's own multicaster
 * stops at the first exception, and may have been made asynchronous, which would break
 * order and drain.
 */
public final class ContextListeners implements EventListeners, ApplicationEventPublisher {

	private static final Logger logger = LoggerFactory.getLogger(ContextListeners.class);

	private final List<AbstractApplicationContext> contexts;

	private final Map<ApplicationContext, Multicaster> multicasters = new ConcurrentHashMap<>();

	/**
	 * Takes the contexts that take part in one election. Their parents listen too, up to
	 * one that has an election of its own, whose events would not alternate with these.
	 */
	public ContextListeners(List<ApplicationContext> members) {
		Set<AbstractApplicationContext> found = new LinkedHashSet<>();
		for (ApplicationContext member : members) {
			for (ApplicationContext next = member; next instanceof AbstractApplicationContext current
					&& (next.equals(member) || !hasElection(next)); next = next.getParent()) {
				found.add(current);
			}
		}
		this.contexts = List.copyOf(found);
	}

	private static boolean hasElection(ApplicationContext context) {
		return context.getBeanNamesForType(Election.class, false, false).length > 0;
	}

	@Override
	public List<Runnable> callsFor(Object event) {
		ApplicationEvent wrapped = (event instanceof ApplicationEvent plain) ? plain
				: new PayloadApplicationEvent<>(this.contexts.get(0), event);
		List<Runnable> calls = new ArrayList<>();
		for (AbstractApplicationContext context : this.contexts) {
			List<ApplicationListener<?>> listeners = List.copyOf(context.getApplicationListeners());
			Multicaster multicaster = this.multicasters.get(context);
			if (multicaster == null || !multicaster.listeners.equals(listeners)) {
				multicaster = new Multicaster(context, listeners,
						List.of(context.getBeanNamesForType(ApplicationListener.class, true, false)));
				this.multicasters.put(context, multicaster);
			}
			multicaster.addCalls(wrapped, calls);
		}
		return calls;
	}

	/** Calls the listeners on this thread, each shielded from the others' exceptions. */
	@Override
	public void publishEvent(Object event) {
		callsFor(event).forEach(Runnable::run);
	}

	private static final class Multicaster extends SimpleApplicationEventMulticaster {

		private final AbstractApplicationContext context;

		private final List<ApplicationListener<?>> listeners;

		private final List<String> beans;

		Multicaster(AbstractApplicationContext context, List<ApplicationListener<?>> listeners, List<String> beans) {
			super(context.getBeanFactory());
			this.context = context;
			this.listeners = listeners;
			this.beans = beans;
			setErrorHandler((ex) -> logger.error("A listener failed on a leadership event", ex));
			listeners.forEach(this::addApplicationListener);
			beans.forEach(this::addApplicationListenerBean);
		}

		void addCalls(ApplicationEvent event, List<Runnable> calls) {
			for (ApplicationListener<?> listener : listenersFor(event, ResolvableType.forInstance(event))) {
				calls.add(() -> invokeListener(listener, event));
			}
			// Fills Spring's cache of listeners, so that a takeover need not wait for it.
			calls.add(() -> listenersFor(event,
					ResolvableType.forClassWithGenerics(PayloadApplicationEvent.class, LeadershipGrantedEvent.class)));
		}

		/** Spring finds none if one lazy bean among them cannot be made. */
		private Collection<ApplicationListener<?>> listenersFor(ApplicationEvent event, ResolvableType type) {
			try {
				return getApplicationListeners(event, type);
			}
			catch (BeansException ex) {
				List<String> sound = this.beans.stream().filter((bean) -> isSound(bean, event, type)).toList();
				return new Multicaster(this.context, this.listeners, sound).getApplicationListeners(event, type);
			}
		}

		private boolean isSound(String bean, ApplicationEvent event, ResolvableType type) {
			try {
				new Multicaster(this.context, List.of(), List.of(bean)).getApplicationListeners(event, type);
				return true;
			}
			catch (BeansException ex) {
				logger.error("The listener {} cannot be made, so it misses leadership events", bean, ex);
				return false;
			}
		}

	}

}
