package io.leaderelection.guard.check;

import java.util.function.Supplier;

import io.leaderelection.election.scan.BeanScan;
import io.leaderelection.guard.LeaderOnlyAdvisor;
import io.leaderelection.guard.RetryAdvisor;

import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;

/**
 * Guards the beans of a child context by its parent's election. A child inherits its
 * parent's beans, but none of its post-processors.
 */
public final class ChildContextGuard implements ApplicationContextInitializer<ConfigurableApplicationContext> {

	@Override
	public void initialize(ConfigurableApplicationContext context) {
		if (context instanceof GenericApplicationContext generic) {
			guardIfChild(generic);
		}
	}

	// Only once its configuration is read is it known whether it has a guard of its own.
	private static void guardIfChild(GenericApplicationContext context) {
		context.addBeanFactoryPostProcessor((beans) -> {
			ApplicationContext parent = context.getParent();
			if (parent == null || beans.getBeanNamesForType(GuardCheck.class, true, false).length > 0) {
				return;
			}
			String[] advisors = BeanFactoryUtils.beanNamesForTypeIncludingAncestors(parent, LeaderOnlyAdvisor.class,
					true, false);
			if (advisors.length > 0) {
				GuardCheck check = new GuardCheck(context);
				register(context, "leaderElectionBeanScan", BeanScan.class, () -> new BeanScan(context));
				register(context, advisors[0], LeaderOnlyAdvisor.class,
						() -> parent.getBean(advisors[0], LeaderOnlyAdvisor.class));
				register(context, "leaderElectionRetryAdvisor", RetryAdvisor.class, RetryAdvisor::new);
				register(context, "leaderOnlyGuardCheck", GuardCheck.class, () -> check);
				register(context, "leaderOnlyAfterProxying", AfterProxying.class, check::startProxying);
			}
		});
	}

	private static <T> void register(GenericApplicationContext context, String name, Class<T> type, Supplier<T> bean) {
		context.registerBean(name, type, bean, (definition) -> definition.setRole(BeanDefinition.ROLE_INFRASTRUCTURE));
	}

}
