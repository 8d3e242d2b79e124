package io.leaderelection.consumers;

import java.lang.reflect.Modifier;
import java.util.function.BooleanSupplier;

import org.aopalliance.intercept.MethodInterceptor;

import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.jms.config.SimpleJmsListenerContainerFactory;
import org.springframework.jms.listener.SimpleMessageListenerContainer;

/**
 * Has simple JMS containers connect when they start, in an application that may run one
 * in a task. One that connects as it is made is given messages at once if its shared
 * connection is started, and drops them.
 */
record LateConnections(BooleanSupplier mayHaveTasks) implements BeanPostProcessor {

	@Override
	public Object postProcessBeforeInitialization(Object bean, String name) {
		if (bean instanceof SimpleMessageListenerContainer container && this.mayHaveTasks.getAsBoolean()) {
			container.setConnectLazily(true);
		}
		return bean;
	}

	// The factory has no such setting, and its containers are no beans.
	@Override
	public Object postProcessAfterInitialization(Object bean, String name) {
		if (!(bean instanceof SimpleJmsListenerContainerFactory) || Modifier.isFinal(bean.getClass().getModifiers())
				|| !this.mayHaveTasks.getAsBoolean()) {
			return bean;
		}
		ProxyFactory proxy = new ProxyFactory();
		proxy.setTarget(bean);
		proxy.setProxyTargetClass(true);
		proxy.addAdvice((MethodInterceptor) (call) -> {
			Object result = call.proceed();
			return (result != null) ? postProcessBeforeInitialization(result, name) : null;
		});
		return proxy.getProxy(bean.getClass().getClassLoader());
	}

}
