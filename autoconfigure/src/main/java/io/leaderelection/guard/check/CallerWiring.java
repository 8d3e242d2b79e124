package io.leaderelection.guard.check;

import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;

import io.leaderelection.election.scan.AnnotatedMethods;
import io.leaderelection.guard.AsyncCalls;
import io.leaderelection.guard.CallAdmission;
import io.leaderelection.guard.EventCheck;
import io.leaderelection.guard.LeaderOnlyAdvisor;
import io.leaderelection.guard.origin.ExecutorOrigins;
import io.leaderelection.guard.origin.Services;

import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.AbstractApplicationContext;

/**
 * Sets up what lets a caller hear of a refusal across threads and events. It does nothing
 * until the context is known to have a guarded method.
 */
final class CallerWiring {

	private final ConfigurableApplicationContext context;

	private final AnnotatedMethods covered;

	private final AtomicBoolean wired = new AtomicBoolean();

	private volatile boolean found;

	private volatile boolean singletonsMade;

	CallerWiring(ConfigurableApplicationContext context, AnnotatedMethods covered) {
		this.context = context;
		this.covered = covered;
	}

	void singletonsMade(Map<String, Class<?>> types) {
		this.singletonsMade = true;
		types.forEach((name, type) -> this.covered.of(type).forEach((method) -> {
			this.found = true;
			if (this.context instanceof AbstractApplicationContext events && !ScopedProxyUtils.isScopedTarget(name)) {
				EventCheck.addFor(events, name, type, method, admission());
			}
		}));
		if (this.found) {
			Services.findIn(this.context.getBeanFactory(), types);
			guardFound();
		}
	}

	// Not before the singletons are made, so that ours follows the post-processor of
	// @Async.
	void guardFound() {
		this.found = true;
		if (this.singletonsMade && this.wired.compareAndSet(false, true)) {
			admission().beginUse();
			applyToAll(new AsyncCalls(admission()));
			applyToAll(new ExecutorOrigins());
		}
	}

	private void applyToAll(BeanPostProcessor processor) {
		ConfigurableListableBeanFactory beans = this.context.getBeanFactory();
		beans.addBeanPostProcessor(processor);
		for (String name : beans.getSingletonNames()) {
			Object bean = beans.isCurrentlyInCreation(name) ? null : beans.getSingleton(name);
			if (bean != null) {
				processor.postProcessAfterInitialization(bean, name);
			}
		}
	}

	private CallAdmission admission() {
		return this.context.getBean(LeaderOnlyAdvisor.class).admission();
	}

}
