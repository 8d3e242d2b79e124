package io.leaderelection.test;

import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

import org.mockito.MockingDetails;
import org.mockito.Mockito;

import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.Ordered;
import org.springframework.util.ClassUtils;

/**
 * The beans of a test's own context that stand for the world outside, and that its
 * replicas therefore share.
 */
final class TestFixtures {

	private static final List<String> SERVICES = List.of(
			"org.springframework.boot.autoconfigure.service.connection.ConnectionDetails",
			"org.testcontainers.lifecycle.Startable", "org.springframework.jdbc.datasource.embedded.EmbeddedDatabase",
			"org.springframework.kafka.test.EmbeddedKafkaBroker");

	/** When Spring applies {@code @MockitoBean}, {@code @TestBean} and their like. */
	private static final int OVERRIDING = Ordered.LOWEST_PRECEDENCE - 10;

	private final ConfigurableListableBeanFactory own;

	private final Set<String> overridden = new HashSet<>();

	/** Takes the test's context before it has any bean. */
	TestFixtures(ConfigurableListableBeanFactory own) {
		this.own = own;
		// Spring does not say which beans it has overridden, but it makes them
		// singletons.
		Set<String> earlier = new HashSet<>();
		own.registerSingleton("testClusterBeforeOverrides",
				new Step(OVERRIDING - 1, (beans) -> earlier.addAll(List.of(beans.getSingletonNames()))));
		own.registerSingleton("testClusterAfterOverrides", new Step(OVERRIDING + 1, (beans) -> {
			this.overridden.addAll(List.of(beans.getSingletonNames()));
			this.overridden.removeAll(earlier);
		}));
	}

	void shareWith(ConfigurableApplicationContext replica) {
		SharedBeans shared = new SharedBeans();
		Set<String> names = new LinkedHashSet<>(this.overridden);
		ClassLoader loader = this.own.getBeanClassLoader();
		SERVICES.stream()
			.filter((type) -> ClassUtils.isPresent(type, loader))
			.map((type) -> this.own.getBeanNamesForType(ClassUtils.resolveClassName(type, loader), false, false))
			.forEach((found) -> names.addAll(List.of(found)));
		names.forEach((name) -> shared.replace(name, this.own.getBean(name)));
		for (String name : this.own.getSingletonNames()) {
			Object bean = this.own.getSingleton(name);
			if (bean != null) {
				shareIfMock(name, bean, shared);
			}
		}
		shared.giveTo(replica, "testClusterFixtures");
	}

	private static void shareIfMock(String name, Object bean, SharedBeans shared) {
		MockingDetails details = Mockito.mockingDetails(bean);
		if (details.isSpy()) {
			throw new IllegalStateException("The bean '" + name + "' is a spy, which the replicas cannot share: "
					+ "its real methods would run in the test's own context, which never leads. "
					+ "Use @MockitoBean for it, or for the beans that it calls");
		}
		if (details.isMock()) {
			shared.replace(name, bean);
			return;
		}
		Object target = AopProxyUtils.getSingletonTarget(bean);
		if (target != null) {
			shareIfMock(name, target, shared);
		}
	}

	private record Step(int order,
			Consumer<ConfigurableListableBeanFactory> action) implements BeanFactoryPostProcessor, Ordered {

		@Override
		public int getOrder() {
			return this.order;
		}

		@Override
		public void postProcessBeanFactory(ConfigurableListableBeanFactory beans) {
			this.action.accept(beans);
		}

	}

}
