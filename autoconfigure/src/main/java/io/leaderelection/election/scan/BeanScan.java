package io.leaderelection.election.scan;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;

import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.event.ContextRefreshedEvent;
import org.springframework.core.Ordered;
import org.springframework.core.PriorityOrdered;

/**
 * Lists the beans of a context and of its relatives for all {@link StartupCheck}s,
 * without making any.
 */
public final class BeanScan
		implements SmartInitializingSingleton, ApplicationListener<ContextRefreshedEvent>, PriorityOrdered {

	private final ConfigurableApplicationContext context;

	public BeanScan(ConfigurableApplicationContext context) {
		this.context = context;
	}

	@Override
	public void afterSingletonsInstantiated() {
		Map<String, Class<?>> types = typesIn(this.context.getBeanFactory());
		for (StartupCheck check : checks()) {
			check.checkOwn(types);
			checkAncestors(this.context, check);
		}
	}

	/** Stops at one that has such a check, which has seen to those above it. */
	public static void checkAncestors(ApplicationContext context, StartupCheck check) {
		if (context.getParent() instanceof ConfigurableApplicationContext parent
				&& parent.getBeanNamesForType(check.getClass(), true, false).length == 0) {
			check.checkRelative(parent, typesIn(parent.getBeanFactory()));
			checkAncestors(parent, check);
		}
	}

	// A child's event reaches every ancestor. The nearest one with a check judges it.
	@Override
	public void onApplicationEvent(ContextRefreshedEvent event) {
		if (event.getApplicationContext().equals(this.context)) {
			checks().forEach(StartupCheck::checkStarted);
		}
		else if (event.getApplicationContext() instanceof ConfigurableApplicationContext child) {
			Map<String, Class<?>> types = typesIn(child.getBeanFactory());
			checks().stream()
				.filter((check) -> child.getBean(check.getClass()) == check)
				.forEach((check) -> check.checkRelative(child, types));
		}
	}

	// Spring's schedules start on the same event, at the lowest precedence.
	@Override
	public int getOrder() {
		return Ordered.HIGHEST_PRECEDENCE;
	}

	// Thrown on another thread, a refusal would not stop startup.
	@Override
	public boolean supportsAsyncExecution() {
		return false;
	}

	private Collection<StartupCheck> checks() {
		return this.context.getBeansOfType(StartupCheck.class, false, false).values();
	}

	public static Map<String, Class<?>> typesIn(ConfigurableListableBeanFactory beans) {
		Map<String, Class<?>> types = new LinkedHashMap<>();
		for (String name : beans.getBeanNamesForType(Object.class, true, false)) {
			Object bean = beans.isCurrentlyInCreation(name) ? null : beans.getSingleton(name);
			if (bean instanceof FactoryBean) {
				types.put(BeanFactory.FACTORY_BEAN_PREFIX + name, AopProxyUtils.ultimateTargetClass(bean));
			}
			Class<?> type = (bean == null || bean instanceof FactoryBean) ? beans.getType(name, false)
					: AopProxyUtils.ultimateTargetClass(bean);
			if (type != null) {
				types.put(name, type);
			}
		}
		return types;
	}

}
