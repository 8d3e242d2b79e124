package io.leaderelection.jobs;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

import io.leaderelection.KeyedJob;
import io.leaderelection.LeaderScheduled;
import io.leaderelection.election.context.DistinctBeans;
import io.leaderelection.election.scan.AnnotatedMethods;
import io.leaderelection.election.scan.StartupCheck;
import io.leaderelection.election.support.MisconfigurationException;

import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.EmbeddedValueResolver;
import org.springframework.beans.factory.support.ScopeNotActiveException;
import org.springframework.context.ConfigurableApplicationContext;

/**
 * Finds the {@link LeaderScheduled} methods and the {@link KeyedJob}s of one context.
 * Each is run, or stops startup: none is passed over in silence.
 */
public final class ScheduledBeans implements BeanPostProcessor, StartupCheck {

	private final AnnotatedMethods annotated = new AnnotatedMethods(ScheduledBeans::isScheduled);

	private final ConfigurableListableBeanFactory beans;

	/** Each bean's class as its author wrote it, which a wrapper could hide. */
	private final Map<String, Class<?>> types = new ConcurrentHashMap<>();

	private volatile List<ScheduledMethod> methods = List.of();

	private final Set<String> turnedOff = ConcurrentHashMap.newKeySet();

	private volatile boolean settled;

	private volatile Map<String, Supplier<KeyedJob>> keyed = Map.of();

	ScheduledBeans(ConfigurableListableBeanFactory beans) {
		this.beans = beans;
	}

	static boolean isScheduled(Method method, Class<?> type) {
		return !Declaration.annotationsOn(method).isEmpty();
	}

	@Override
	public Object postProcessBeforeInitialization(Object bean, String name) {
		if (!this.annotated.of(bean.getClass()).isEmpty()) {
			String key = (bean instanceof FactoryBean) ? BeanFactory.FACTORY_BEAN_PREFIX + name : name;
			if (this.settled && !this.types.containsKey(key)) {
				throw refuse(name, bean.getClass(), "the bean is made after startup",
						"Make it an eager singleton, or declare its own class as the @Bean method's return type.");
			}
			this.types.put(key, bean.getClass());
		}
		return bean;
	}

	@Override
	public void checkOwn(Map<String, Class<?>> scanned) {
		this.keyed = DistinctBeans.of(this.beans, KeyedJob.class);
		scheduledTypes(this.beans, scanned).forEach(this.types::putIfAbsent);
		List<ScheduledMethod> found = new ArrayList<>();
		Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
		// Making a lazy bean can bring more to light, or show a subclass.
		for (Map<String, Class<?>> made = Map.of(); !made.equals(this.types);) {
			made = Map.copyOf(this.types);
			made.forEach(this::make);
		}
		new TreeMap<>(this.types).forEach((name, type) -> {
			if (seen.add(make(name, type))) {
				this.annotated.of(type).forEach((method) -> read(name, type, method, found));
			}
		});
		ScheduledMethod.checkTogether(found);
		this.methods = List.copyOf(found);
		this.settled = true;
	}

	/** Lazy beans count too, as far as their declared types tell. */
	private Map<String, Class<?>> scheduledTypes(ConfigurableListableBeanFactory beans, Map<String, Class<?>> scanned) {
		Map<String, Class<?>> types = new TreeMap<>(scanned);
		// A scoped bean is listed twice, as a proxy and as its target.
		types.entrySet()
			.removeIf((bean) -> this.annotated.of(bean.getValue()).isEmpty()
					|| beans.containsBeanDefinition(ScopedProxyUtils.getTargetBeanName(bean.getKey())));
		return types;
	}

	private Object make(String name, Class<?> type) {
		try {
			if (this.beans.containsSingleton(name)
					|| (this.beans.containsLocalBean(name) && !this.beans.isPrototype(name))) {
				return this.beans.getBean(name);
			}
		}
		catch (ScopeNotActiveException ex) {
			throw refuse(name, type, "the bean's scope is not active outside a request", "Make it a singleton.");
		}
		throw refuse(name, type, "the bean is a prototype or an inner bean", "Make it a singleton.");
	}

	private void read(String name, Class<?> type, Method method, List<ScheduledMethod> found) {
		String shown = ScopedProxyUtils.isScopedTarget(name) ? ScopedProxyUtils.getOriginalBeanName(name) : name;
		// Looked up for each run, so that a refreshed bean is the one to be called.
		BeanMethod code = new BeanMethod(shown, () -> this.beans.getBean(name), type, method);
		for (Declaration declaration : Declaration.allOn(shown, method, new EmbeddedValueResolver(this.beans))) {
			declaration.rules()
				.ifPresentOrElse(
						(rules) -> found
							.add(new ScheduledMethod(declaration.name(), rules, declaration.timeout(), code)),
						() -> this.turnedOff.add(declaration.name()));
		}

	}

	@Override
	public void checkRelative(ConfigurableApplicationContext relative, Map<String, Class<?>> scanned) {
		scheduledTypes(relative.getBeanFactory(), scanned).forEach((name, type) -> {
			throw refuse(name, type, "it is in a parent or child context that has no election",
					"Move the bean to the context that has the election.");
		});
		for (String name : relative.getBeanNamesForType(KeyedJob.class, true, false)) {
			throw new MisconfigurationException(
					"The KeyedJob '" + name
							+ "' is in a parent or child context that has no election, so it would never run.",
					"Move it to the context that has the election.");
		}
	}

	private UnschedulableMethodException refuse(String bean, Class<?> type, String reason, String remedy) {
		return new UnschedulableMethodException(bean, this.annotated.of(type).get(0), reason, remedy);
	}

	List<ScheduledMethod> methods() {
		return this.methods;
	}

	Set<String> turnedOff() {
		return this.turnedOff;
	}

	Map<String, Supplier<KeyedJob>> keyed() {
		return this.keyed;
	}

	public List<String> jobNames() {
		return Stream.concat(methodNames().stream(), this.keyed.keySet().stream()).toList();
	}

	List<String> methodNames() {
		return this.methods.stream().map(ScheduledMethod::name).toList();
	}

}
