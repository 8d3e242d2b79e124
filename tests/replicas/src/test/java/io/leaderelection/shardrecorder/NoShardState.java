package io.leaderelection.shardrecorder;

import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.BeanDefinitionRegistryPostProcessor;

/**
 * Takes the state out of the sample, so that what is measured is the shards alone.
 */
public class NoShardState implements BeanDefinitionRegistryPostProcessor {

	@Override
	public void postProcessBeanDefinitionRegistry(BeanDefinitionRegistry registry) {
		registry.removeBeanDefinition("tenantController");
		registry.removeBeanDefinition("orderNumbers");
	}

}
