package io.leaderelection.guard.check;

import java.lang.reflect.Method;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

import io.leaderelection.LeaderOnly;
import io.leaderelection.election.scan.AnnotatedMethods;
import io.leaderelection.election.scan.BeanScan;
import io.leaderelection.election.scan.StartupCheck;
import io.leaderelection.guard.Coverage;
import io.leaderelection.guard.LeaderOnlyAdvisor;

import org.springframework.aop.config.AopConfigUtils;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.Ordered;
import org.springframework.core.PriorityOrdered;
import org.springframework.util.ClassUtils;

/**
 * Makes {@link LeaderOnly} fail closed. {@link BeforeProxying} and {@link AfterProxying}
 * check each bean as it is made. This checks what the context ends up holding, however
 * that got there.
 */
public final class GuardCheck implements BeanFactoryPostProcessor, PriorityOrdered, StartupCheck {

	private static final Obstacle NOT_PROXIED = new Obstacle(
			"the context holds it without a proxy, as after registerSingleton()",
			"Declare it with @Bean, @Component or registerBean().");

	private static final Obstacle OTHER_CONTEXT = new Obstacle("it is in a parent or child context that has no guard",
			"Move the bean to the context that has the election.");

	private static final boolean UNDER_TEST = ClassUtils.isPresent("org.springframework.test.context.TestContext",
			GuardCheck.class.getClassLoader());

	private final ApplicationContext context;

	private final DefaultListableBeanFactory beans;

	private final BeforeProxying before;

	private final AnnotatedMethods covered = new AnnotatedMethods(Coverage::covers);

	private final ProxyCheck proxies;

	private final CallerWiring callers;

	private final ListenerCalls listeners;

	/** The singletons that were made before {@link BeforeProxying} could see them. */
	private final Set<String> older = new HashSet<>();

	public GuardCheck(ConfigurableApplicationContext context) {
		this.context = context;
		this.beans = (DefaultListableBeanFactory) context.getBeanFactory();
		this.proxies = new ProxyCheck(this.covered, context.getEnvironment());
		this.callers = new CallerWiring(context, this.covered);
		this.listeners = new ListenerCalls(this.beans);
		this.before = new BeforeProxying(this.beans, this.covered, this.callers, this.listeners);
	}

	public ListenerCalls listenerCalls() {
		return this.listeners;
	}

	@Override
	public int getOrder() {
		return Ordered.HIGHEST_PRECEDENCE;
	}

	@Override
	public void postProcessBeanFactory(ConfigurableListableBeanFactory beanFactory) {
		this.older.addAll(List.of(this.beans.getSingletonNames()));
		this.beans.addBeanPostProcessor(this.before);
		// With spring.aop.auto=false nothing else might apply the advisor.
		AopConfigUtils.registerAutoProxyCreatorIfNecessary(this.beans);
	}

	/**
	 * Deals with the objects that no post-processor will see, and returns the
	 * post-processor for the rest.
	 */
	public AfterProxying startProxying() {
		for (String name : this.beans.getSingletonNames()) {
			if (!this.beans.containsBeanDefinition(name) && this.beans.getDependentBeans(name).length == 0) {
				guardRegistered(name);
			}
		}
		checkSingletons();
		// Before any of our beans can call theirs.
		BeanScan.checkAncestors(this.context, this);
		return new AfterProxying(this.beans, this.before, this.proxies, this.covered);
	}

	private void guardRegistered(String name) {
		Object bean = this.beans.getSingleton(name);
		List<Method> methods = (bean != null) ? this.covered.of(ProxyCheck.targetClass(bean)) : List.of();
		if (bean != null && !methods.isEmpty()) {
			PlacementCheck.check(name, ProxyCheck.targetClass(bean), methods);
			ProxyFactory factory = new ProxyFactory(bean);
			factory.setProxyTargetClass(true);
			factory.addAdvisor(this.beans.getBean(LeaderOnlyAdvisor.class));
			this.beans.destroySingleton(name);
			this.beans.registerSingleton(name, factory.getProxy(bean.getClass().getClassLoader()));
		}
	}

	@Override
	public void checkOwn(Map<String, Class<?>> types) {
		checkSingletons();
		// Lazy, scoped and prototype beans, as far as their declared types tell.
		types.forEach((name, type) -> {
			if (!this.beans.containsSingleton(name)) {
				PlacementCheck.check(name, type, this.covered.of(type));
			}
			this.before.checkCallers(name, type, List.of());
		});
		this.callers.singletonsMade(types);
	}

	@Override
	public void checkStarted() {
		checkSingletons();
	}

	private void checkSingletons() {
		for (String name : this.beans.getSingletonNames()) {
			Object bean = this.beans.getSingleton(name);
			if (bean != null && !isWrapper(name, bean) && !isTestDouble(name)) {
				boolean early = this.older.contains(name) && this.beans.containsBeanDefinition(name);
				this.proxies.check(name, bean, ProxyCheck.targetClass(bean),
						early ? BeforeProxying.TOO_EARLY : NOT_PROXIED);
			}
		}
	}

	// What a later post-processor puts around a checked proxy cannot be looked into.
	private boolean isWrapper(String name, Object bean) {
		Class<?> made = this.before.typeMadeAs(name);
		return made != null && made != bean.getClass() && !AopUtils.isAopProxy(bean);
	}

	// @MockitoBean and its kin put a finished object in the place of a definition.
	private boolean isTestDouble(String name) {
		return this.beans.containsBeanDefinition(name) && !this.older.contains(name)
				&& this.before.typeMadeAs(name) == null && UNDER_TEST;
	}

	@Override
	public void checkRelative(ConfigurableApplicationContext relative, Map<String, Class<?>> types) {
		ConfigurableListableBeanFactory others = relative.getBeanFactory();
		types.forEach((name, type) -> {
			Object bean = others.isCurrentlyInCreation(name) ? null : others.getSingleton(name);
			this.proxies.check(name, (bean != null) ? bean : type, type, OTHER_CONTEXT);
		});
	}

}
