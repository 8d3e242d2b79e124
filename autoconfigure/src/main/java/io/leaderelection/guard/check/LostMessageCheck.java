package io.leaderelection.guard.check;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

import io.leaderelection.guard.Coverage;
import io.leaderelection.guard.origin.Receivers;
import org.jspecify.annotations.Nullable;

import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;

/**
 * Refuses a guard on a receiver of messages. A follower would take its share of them, and
 * could handle none.
 */
final class LostMessageCheck {

	private static final List<String> ENDPOINTS = List.of("ServiceActivator", "Transformer", "Filter", "Router",
			"Splitter", "Aggregator");

	private static final List<Class<?>> FUNCTIONS = List.of(Consumer.class, BiConsumer.class, Function.class,
			BiFunction.class);

	private final Environment environment;

	LostMessageCheck(Environment environment) {
		this.environment = environment;
	}

	void check(String bean, Class<?> type, List<Method> guarded) {
		for (Method method : guarded) {
			String remedy = Coverage.isBroadcast(method, type) ? null : remedy(bean, type, method);
			if (remedy != null) {
				throw new Obstacle("it receives messages, and a follower would take some that it cannot handle",
						"Remove it, and " + remedy + " If every replica gets each message, set broadcast = true.")
					.refuse(bean, method);
			}
		}
	}

	private @Nullable String remedy(String bean, Class<?> type, Method method) {
		List<String> annotations = Receivers.annotationsOn(method);
		List<Class<?>> contracts = ClassUtils.getAllInterfacesForClassAsSet(type)
			.stream()
			.flatMap((contract) -> Stream.of(contract.getMethods()))
			.filter((declared) -> declared.getName().equals(method.getName())
					&& Modifier.isAbstract(declared.getModifiers()))
			.<Class<?>>map(Method::getDeclaringClass)
			.toList();
		if (annotations.stream().anyMatch(Receivers.LISTENERS_WITH_IDS::contains)) {
			return "run the listener's container with LeaderTask.ofListener(id).";
		}
		if (annotations.stream().anyMatch(Receivers.OTHER_LISTENERS::contains) || contracts.stream()
			.anyMatch((contract) -> contract.getName()
				.matches("(jakarta\\.jms|org\\.springframework)\\..*MessageListener"))) {
			return "run the listener's container with LeaderTask.of(container).";
		}
		if (ENDPOINTS.stream()
			.anyMatch((name) -> Coverage.hasAnnotation(method, "org.springframework.integration.annotation." + name))
				|| contracts.stream()
					.anyMatch((contract) -> contract.getName()
						.matches("org\\.springframework\\..*\\.(Message|Generic)Handler"))) {
			return "run the endpoint that receives or polls the messages with LeaderTask.of(endpoint).";
		}
		return (contracts.stream().anyMatch(LostMessageCheck::isStreamFunction) && mayBeBound(bean))
				? bindingRemedy(bean) : null;
	}

	// With no definition, Stream binds the function that it finds.
	private boolean mayBeBound(String bean) {
		String definition = this.environment.getProperty("spring.cloud.function.definition", "");
		return definition.isBlank() || List.of(definition.trim().split("\\s*[;|,]\\s*")).contains(bean);
	}

	/** Whether Spring Cloud Stream can bind a bean of this type to a queue. */
	static boolean isStreamFunction(Class<?> type) {
		return (FUNCTIONS.stream().anyMatch((function) -> function.isAssignableFrom(type))
				|| type.getName().equals("kotlin.jvm.functions.Function1"))
				&& isPresent("org.springframework.cloud.stream.binding.BindingService");
	}

	static String bindingRemedy(String bean) {
		return "if Spring Cloud Stream calls it, run its binding with LeaderTask.ofListener(\"" + bean + "-in-0\").";
	}

	private static boolean isPresent(String type) {
		return ClassUtils.isPresent(type, null);
	}

}
