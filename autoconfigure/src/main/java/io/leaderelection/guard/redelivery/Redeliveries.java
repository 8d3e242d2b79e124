package io.leaderelection.guard.redelivery;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;

import io.leaderelection.guard.CallAdmission;

import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.Lifecycle;
import org.springframework.context.SmartLifecycle;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;

/**
 * Applies each {@link Redelivery} whose library the application has, if it guards a
 * method. It sees the containers that are beans or in a registry, whenever they are made.
 */
public final class Redeliveries implements SmartLifecycle {

	private final ConfigurableListableBeanFactory beans;

	private final CallAdmission admission;

	private final SingletonSupplier<List<Redelivery>> libraries = SingletonSupplier.of(this::present);

	private final Set<Object> prepared = Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

	private final BeanPostProcessor laterBeans = new BeanPostProcessor() {

		@Override
		public Object postProcessAfterInitialization(Object bean, String name) {
			if (bean instanceof Lifecycle) {
				keepRefused(bean);
			}
			return bean;
		}

	};

	private volatile boolean running;

	public Redeliveries(ConfigurableListableBeanFactory beans, CallAdmission admission) {
		this.beans = beans;
		this.admission = admission;
	}

	private List<Redelivery> present() {
		List<Redelivery> present = new ArrayList<>(List.of(new RegistryRedelivery(this)));
		if (has("org.springframework.kafka.listener.MessageListenerContainer")) {
			present.add(new KafkaRedelivery(new KafkaFutures(this.beans, this.admission)));
		}
		if (has("org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry")) {
			present.add(new RabbitRedelivery());
		}
		if (has("org.springframework.jms.listener.MessageListenerContainer") && has("jakarta.jms.Message")) {
			present.add(new JmsRedelivery());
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
			this.beans.addBeanPostProcessor(this.laterBeans);
			this.beans.getBeansOfType(Lifecycle.class, false, false).values().forEach(this::keepRefused);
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
