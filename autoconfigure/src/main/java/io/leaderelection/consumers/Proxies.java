package io.leaderelection.consumers;

import org.springframework.aop.framework.Advised;
import org.springframework.context.Lifecycle;

/**
 * Sees through Spring's proxies, such as a lazy injection point or an advised bean.
 */
final class Proxies {

	private Proxies() {
	}

	@SuppressWarnings("unchecked")
	static <T> T target(T bean) {
		try {
			Object target = (bean instanceof Advised proxy) ? proxy.getTargetSource().getTarget() : null;
			// The proxy of a flow that is written as a lambda is what gives it a
			// lifecycle.
			boolean addsLifecycle = bean instanceof Lifecycle && !(target instanceof Lifecycle);
			return (target != null && !addsLifecycle) ? target((T) target) : bean;
		}
		catch (Exception ex) {
			throw new IllegalStateException("The bean behind a proxy is not available", ex);
		}
	}

}
