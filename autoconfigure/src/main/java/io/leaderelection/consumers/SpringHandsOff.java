package io.leaderelection.consumers;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

import org.jspecify.annotations.Nullable;

import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.support.AbstractApplicationContext;
import org.springframework.context.support.DefaultLifecycleProcessor;
import org.springframework.util.function.SingletonSupplier;

/**
 * Keeps Spring from starting or stopping {@link LedComponents}. Turning off auto-startup
 * would not do: not every component has a switch, and {@code context.start()} ignores it.
 * So the context's lifecycle processor gets a view of the beans that lacks them.
 */
final class SpringHandsOff implements InvocationHandler {

	private static final String PROCESSOR = AbstractApplicationContext.LIFECYCLE_PROCESSOR_BEAN_NAME;

	private static final Object NO_LIFECYCLE = new Object();

	private final ConfigurableListableBeanFactory beans;

	/** Lazy, because listeners are registered just before Spring starts beans. */
	private final SingletonSupplier<LedComponents> led;

	private final Map<String, SharedRegistry> registries = new ConcurrentHashMap<>();

	private SpringHandsOff(ConfigurableListableBeanFactory beans, Supplier<LedComponents> led) {
		this.beans = beans;
		this.led = SingletonSupplier.of(() -> {
			LedComponents components = led.get();
			components.takeOver();
			return components;
		});
	}

	/** Call this once the singletons exist. */
	static void install(ConfigurableListableBeanFactory beans, Supplier<LedComponents> led) {
		if (!beans.containsLocalBean(PROCESSOR)) {
			beans.registerSingleton(PROCESSOR, new DefaultLifecycleProcessor());
		}
		if (!(beans.getBean(PROCESSOR) instanceof DefaultLifecycleProcessor processor)) {
			throw new IllegalStateException("LeaderTask.of and LeaderTask.ofListener need the bean " + PROCESSOR
					+ " to be a DefaultLifecycleProcessor, to keep their components from starting on a follower");
		}
		processor.setBeanFactory((ConfigurableListableBeanFactory) Proxy.newProxyInstance(beans.getBeanClassLoader(),
				new Class<?>[] { ConfigurableListableBeanFactory.class }, new SpringHandsOff(beans, led)));
	}

	@Override
	public @Nullable Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
		Object result = AopUtils.invokeJoinpointUsingReflection(this.beans, method, arguments);
		boolean isBean = result != null && method.getName().equals("getBean") && arguments[0] instanceof String;
		return isBean ? view((String) arguments[0], Objects.requireNonNull(result)) : result;
	}

	private Object view(String name, Object bean) {
		LedComponents components = this.led.obtain();
		if (components.contains(bean) || components.isStartedBy(bean) || makesOne(name, bean, components)) {
			return NO_LIFECYCLE;
		}
		if (Listeners.containers(bean).values().stream().anyMatch(components::contains)) {
			return this.registries.computeIfAbsent(name,
					(key) -> new SharedRegistry((SmartLifecycle) bean, components));
		}
		return bean;
	}

	// Spring Integration's endpoints are started through their factories.
	private boolean makesOne(String name, Object bean, LedComponents components) {
		Class<?> product = (bean instanceof FactoryBean<?> factory) ? factory.getObjectType() : null;
		return product != null && components.containsA(product)
				&& components.contains(this.beans.getBean(BeanFactoryUtils.transformedBeanName(name)));
	}

}
