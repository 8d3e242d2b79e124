package io.leaderelection.autoconfigure;

import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Role;

import io.leaderelection.LeaderScheduled;
import io.leaderelection.schedule.spring.ScheduledBeans;

/**
 * Wires {@link LeaderScheduled}.
 */
@Configuration(proxyBeanMethods = false)
@Role(BeanDefinition.ROLE_INFRASTRUCTURE)
class ScheduleConfiguration {

	@Bean
	@Role(BeanDefinition.ROLE_INFRASTRUCTURE)
	static ScheduledBeans leaderScheduledBeans(ConfigurableListableBeanFactory beans) {
		return new ScheduledBeans(beans);
	}

}
