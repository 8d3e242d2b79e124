package io.leaderelection.guard.check;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

import io.leaderelection.election.scan.AnnotatedMethods;
import org.jspecify.annotations.Nullable;

import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.SmartInstantiationAwareBeanPostProcessor;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.core.Ordered;
import org.springframework.util.CollectionUtils;

/**
 * Runs right after Spring's proxy creator, so that the post-processors that register
 * scheduled methods and listeners get a guarded bean or none.
 * <p>
 * In a dependency cycle, the creator makes the proxy early, for the bean that asks. It
 * then passes the bare bean down the chain, and the scheduler would keep that. So the
 * early proxy takes its place here. The factory expects the bare bean back at the chain's
 * end, where it makes the same swap itself.
 */
public final class AfterProxying implements SmartInstantiationAwareBeanPostProcessor, Ordered {

	private static final Obstacle NOT_PROXIED = new Obstacle(
			"Spring does not proxy it, as with an aspect, an advisor or a bean that is already wrapped",
			"Move the method to an ordinary bean.");

	private static final Obstacle FACTORY_IN_CYCLE = new Obstacle(
			"its FactoryBean is in a dependency cycle, where Spring hands out the product without a proxy",
			"Break the cycle with @Lazy or an ObjectProvider.");

	private final Map<String, Object> earlyProxies = new ConcurrentHashMap<>();

	private final BeanPostProcessor endOfChain = new BeanPostProcessor() {

		@Override
		public @Nullable Object postProcessAfterInitialization(Object bean, String name) {
			return (AfterProxying.this.earlyProxies.remove(name) == bean) ? AopProxyUtils.getSingletonTarget(bean)
					: bean;
		}

	};

	private final DefaultListableBeanFactory beans;

	private final BeforeProxying before;

	private final ProxyCheck proxies;

	private final AnnotatedMethods covered;

	AfterProxying(DefaultListableBeanFactory beans, BeforeProxying before, ProxyCheck proxies,
			AnnotatedMethods covered) {
		this.covered = covered;
		this.beans = beans;
		this.before = before;
		this.proxies = proxies;
	}

	@Override
	public int getOrder() {
		return Ordered.HIGHEST_PRECEDENCE + 1;
	}

	@Override
	public Object getEarlyBeanReference(Object proxy, String name) {
		Class<?> product = (proxy instanceof FactoryBean) ? this.beans.getType(name, false) : null;
		if (product != null && !this.covered.of(product).isEmpty()) {
			throw FACTORY_IN_CYCLE.refuse(name, this.covered.of(product).get(0));
		}
		if (AopProxyUtils.getSingletonTarget(proxy) != null && this.before.typeMadeAs(name) != null) {
			this.earlyProxies.put(name, proxy);
			// It has to be the last post-processor, which adding it again achieves.
			if (CollectionUtils.lastElement(this.beans.getBeanPostProcessors()) != this.endOfChain) {
				this.beans.addBeanPostProcessor(this.endOfChain);
			}
		}
		return proxy;
	}

	@Override
	public Object postProcessAfterInitialization(Object bean, String name) {
		Object early = this.earlyProxies.get(name);
		Object exposed = (early != null && AopProxyUtils.getSingletonTarget(early) == bean) ? early : bean;
		this.proxies.check(name, exposed, ProxyCheck.targetClass(exposed), NOT_PROXIED);
		// An earlier post-processor's wrapper can hide the annotations. A FactoryBean
		// shares its name with its products.
		Class<?> made = this.before.typeMadeAs(name);
		if (made != null && !FactoryBean.class.isAssignableFrom(made)
				&& this.beans.getMergedBeanDefinition(name).isSingleton()) {
			this.proxies.check(name, exposed, made, NOT_PROXIED);
		}
		return exposed;
	}

}
