package io.leaderelection.consumers.adapter;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.context.Lifecycle;
import org.springframework.util.ClassUtils;

/**
 * Asks each {@link Framework} whose library the application has.
 */
public final class Frameworks {

	private static final List<Framework> PRESENT = present();

	private Frameworks() {
	}

	private static List<Framework> present() {
		List<Framework> present = new ArrayList<>();
		if (has("org.springframework.kafka.listener.MessageListenerContainer")) {
			present.add(new KafkaFramework());
		}
		if (has("org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry")) {
			present.add(new RabbitFramework());
		}
		if (has("org.springframework.jms.listener.MessageListenerContainer") && has("jakarta.jms.Message")) {
			present.add(new JmsFramework());
		}
		if (has("org.springframework.scheduling.quartz.SchedulerAccessor") && has("org.quartz.Scheduler")) {
			present.add(new QuartzFramework());
		}
		if (has("org.springframework.integration.endpoint.AbstractEndpoint")) {
			present.add(new IntegrationFramework());
		}
		if (has("org.springframework.cloud.stream.binding.BindingService")) {
			present.add(new StreamFramework());
		}
		return List.copyOf(present);
	}

	private static boolean has(String type) {
		return ClassUtils.isPresent(type, Frameworks.class.getClassLoader());
	}

	/** In the order in which they must be stopped, and none for a plain component. */
	public static List<Adapter> adapters(Object component) {
		return all((framework) -> framework.adapters(component));
	}

	public static List<String> otherIds(ListableBeanFactory beans) {
		return all((framework) -> framework.otherIds(beans));
	}

	public static List<Lifecycle> othersWithId(String id, ListableBeanFactory beans) {
		return all((framework) -> framework.othersWithId(id, beans));
	}

	public static List<Lifecycle> standIns(Object component, ListableBeanFactory beans) {
		return all((framework) -> framework.standIns(component, beans));
	}

	public static List<Object> parts(Object bean) {
		return all((framework) -> framework.parts(bean));
	}

	public static boolean starts(Object bean, Object component) {
		return PRESENT.stream().anyMatch((framework) -> framework.starts(bean, component));
	}

	private static <T> List<T> all(Function<Framework, List<T>> question) {
		return PRESENT.stream().map(question).flatMap(List::stream).toList();
	}

}
