package io.leaderelection.sample.controller;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;

import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Profile;

@Configuration(proxyBeanMethods = false)
@Profile("controller")
class ControllerConfiguration {

	/** Closing it ends the informers. */
	@Bean
	KubernetesClient kubernetesClient() {
		return new KubernetesClientBuilder().build();
	}

}
