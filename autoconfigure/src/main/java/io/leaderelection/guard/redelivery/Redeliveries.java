package io.leaderelection.guard.redelivery;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;

import io.leaderelection.guard.CallAdmission;

import org.springframework.context.ApplicationContext;
import org.springframework.context.Lifecycle;
import org.springframework.context.SmartLifecycle;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;

/**
 * Applies each {@link Redelivery} whose library the application has, if it guards a
 * method.
 */
public final class Redeliveries implements SmartLifecycle {

	private final ApplicationContext context;

	private final CallAdmission admission;

	private final SingletonSupplier<List<Redelivery>> libraries = SingletonSupplier.of(this::present);

	private final Set<Object> prepared = Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

	private volatile boolean running;

	public Redeliveries(ApplicationContext context, CallAdmission admission) {
		this.context = context;
		this.admission = admission;
	}

	private List<Redelivery> present() {
		List<Redelivery> present = new ArrayList<>();
		if (has("org.springframework.kafka.listener.MessageListenerContainer")) {
			present.add(new KafkaRedelivery(this));
		}
		if (has("org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry")) {
			present.add(new RabbitRedelivery(this));
		}
		if (has("org.springframework.jms.listener.MessageListenerContainer") && has("jakarta.jms.Message")) {
			present.add(new JmsRedelivery(this));
		}
		if (has("org.springframework.integration.endpoint.AbstractEndpoint")) {
			present.add(new EndpointRedelivery(this));
		}
		return present;
	}

	private static boolean has(String type) {
		return ClassUtils.isPresent(type, Redeliveries.class.getClassLoader());
	}

	boolean keepRefused(Object component) {
		if (!this.admission.isInUse()) {
			return false;
		}
		if (!this.prepared.contains(component)
				&& this.libraries.obtain().stream().anyMatch((library) -> library.keepRefused(component))) {
			this.prepared.add(component);
		}
		return this.prepared.contains(component);
	}

	@Override
	public void start() {
		this.running = true;
		if (this.admission.isInUse()) {
			this.context.getBeansOfType(Lifecycle.class, false, false).values().forEach(this::keepRefused);
		}
	}

	@Override
	public void stop() {
		this.running = false;
	}

	@Override
	public boolean isRunning() {
		return this.running;
	}

	/** Before any container starts. */
	@Override
	public int getPhase() {
		return Integer.MIN_VALUE;
	}

}
