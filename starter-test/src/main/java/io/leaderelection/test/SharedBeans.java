package io.leaderelection.test;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.context.ConfigurableApplicationContext;

/**
 * Objects that take the place of beans in every replica. As with {@code @MockitoBean}, a
 * bean keeps its definition, and so its aliases, qualifiers and primacy, but Spring
 * neither makes, proxies nor destroys it.
 */
final class SharedBeans {

	private final Map<String, Object> named = new LinkedHashMap<>();

	private final List<Consumer<DefaultListableBeanFactory>> replacements = new ArrayList<>();

	/** Replaces the bean of this very name. */
	void replace(String name, Object bean) {
		this.replacements.add((beans) -> put(beans, name, bean));
	}

	void add(String nameOrQualifier, Object bean) {
		this.named.put(nameOrQualifier, bean);
		this.replacements.add((beans) -> put(beans, nameOf(beans, nameOrQualifier), bean));
	}

	void add(Class<?> type, Object bean) {
		this.replacements.add((beans) -> {
			List<String> candidates = candidates(beans, type);
			String name = candidates.isEmpty() ? type.getName() : choose(beans, candidates, type.getName());
			put(beans, name, bean);
			if (candidates.isEmpty()) {
				beans.registerBeanDefinition(name + ".check", new RootBeanDefinition(SmartInitializingSingleton.class,
						() -> () -> checkAlone(beans, type, name)));
			}
		});
	}

	/**
	 * Prepares a context that has no bean yet.
	 * @param processor a name for the bean that does the replacing
	 */
	void giveTo(ConfigurableApplicationContext context, String processor) {
		// So early, conditions see a bean that the application does not define.
		this.named.forEach(context.getBeanFactory()::registerSingleton);
		// As a singleton with no order, it comes after all that define beans.
		context.getBeanFactory()
			.registerSingleton(processor,
					(BeanFactoryPostProcessor) (beans) -> replaceIn((DefaultListableBeanFactory) beans));
	}

	private void replaceIn(DefaultListableBeanFactory beans) {
		// A name may have turned out to be an alias or a qualifier.
		this.named.keySet().forEach(beans::destroySingleton);
		this.replacements.forEach((replacement) -> replacement.accept(beans));
	}

	private static void put(DefaultListableBeanFactory beans, String name, Object bean) {
		beans.destroySingleton(name);
		beans.registerSingleton(name, bean);
	}

	private static String nameOf(DefaultListableBeanFactory beans, String given) {
		String name = beans.canonicalName(given);
		if (beans.containsBeanDefinition(name)) {
			return name;
		}
		List<String> qualified = injectable(beans, Stream.of(beans.getBeanDefinitionNames()).filter((other) -> {
			Qualifier qualifier = beans.findAnnotationOnBean(other, Qualifier.class, false);
			return qualifier != null && qualifier.value().equals(given);
		}));
		return qualified.isEmpty() ? name : choose(beans, qualified, "the qualifier '" + given + "'");
	}

	private static List<String> candidates(DefaultListableBeanFactory beans, Class<?> type) {
		return injectable(beans, Stream.of(beans.getBeanNamesForType(type, true, false)));
	}

	/** Leaves out factories, and the targets of scoped proxies. */
	private static List<String> injectable(DefaultListableBeanFactory beans, Stream<String> names) {
		return names.filter((name) -> !name.startsWith(BeanFactory.FACTORY_BEAN_PREFIX))
			.filter(Predicate.not(is(beans, (definition) -> !definition.isAutowireCandidate())))
			.toList();
	}

	/** The one that Spring would inject. */
	private static String choose(DefaultListableBeanFactory beans, List<String> names, String wanted) {
		return Stream
			.of(names, names.stream().filter(is(beans, BeanDefinition::isPrimary)).toList(),
					names.stream().filter(Predicate.not(is(beans, BeanDefinition::isFallback))).toList())
			.filter((chosen) -> chosen.size() == 1)
			.findFirst()
			.orElseThrow(() -> new IllegalStateException("withBean cannot choose among " + names + " for " + wanted
					+ ". Give it the name of the bean to replace"))
			.get(0);
	}

	private static Predicate<String> is(DefaultListableBeanFactory beans, Predicate<BeanDefinition> test) {
		return (name) -> beans.containsBeanDefinition(name) && test.test(beans.getBeanDefinition(name));
	}

	/** Some beans show their type only once they are made. No leader work has run yet. */
	private static void checkAlone(DefaultListableBeanFactory beans, Class<?> type, String added) {
		List<String> real = new ArrayList<>(candidates(beans, type));
		real.remove(added);
		if (!real.isEmpty()) {
			throw new IllegalStateException("withBean has not replaced " + real + ", which is not declared as a "
					+ type.getName() + ". Give it the name of the bean to replace");
		}
	}

}
