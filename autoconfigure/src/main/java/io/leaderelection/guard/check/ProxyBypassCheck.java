package io.leaderelection.guard.check;

import java.lang.reflect.Method;
import java.util.List;
import java.util.stream.Stream;

import io.leaderelection.guard.Coverage;
import org.jspecify.annotations.Nullable;

import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.core.ResolvableType;

/**
 * Refuses a bean that has Spring call a covered method on the bean itself, behind its
 * proxy.
 */
final class ProxyBypassCheck {

	private static final Obstacle INIT_METHOD = new Obstacle("it is the bean's init method, and runs on every replica",
			"Move the work into a LeaderTask.");

	private static final Obstacle DESTROY_METHOD = new Obstacle(
			"it is the bean's destroy method, and runs on every replica",
			"Move the work to the end of a LeaderTask, or use @Bean(destroyMethod = \"\").");

	private ProxyBypassCheck() {
	}

	static void check(String bean, Class<?> type, List<Method> covered, RootBeanDefinition definition) {
		List<String> initMethods = listOf(definition.getInitMethodNames());
		List<String> destroyMethods = destroyMethods(type, definition);
		for (Method method : covered) {
			// On a class, the annotation leaves lifecycle callbacks to every replica.
			boolean callback = Coverage.isAnnotated(method) && method.getParameterCount() == 0;
			if (callback && initMethods.contains(method.getName())) {
				throw INIT_METHOD.refuse(bean, method);
			}
			if (callback && destroyMethods.contains(method.getName())) {
				throw DESTROY_METHOD.refuse(bean, method);
			}
		}
	}

	/** The names of the bean's init and destroy methods. */
	static List<String> callbacks(Class<?> type, RootBeanDefinition definition) {
		return Stream
			.concat(listOf(definition.getInitMethodNames()).stream(), destroyMethods(type, definition).stream())
			.toList();
	}

	private static List<String> destroyMethods(Class<?> type, RootBeanDefinition definition) {
		// Only the bean's real class shows whether Spring will call close() or
		// shutdown().
		RootBeanDefinition resolved = definition.cloneBeanDefinition();
		resolved.setTargetType(ResolvableType.forClass(type));
		resolved.resolveDestroyMethodIfNecessary();
		return definition.isPrototype() ? List.of() : listOf(resolved.getDestroyMethodNames());
	}

	private static List<String> listOf(String @Nullable [] names) {
		return (names != null) ? List.of(names) : List.of();
	}

}
