package io.leaderelection.autoconfigure;

import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.cloud.kubernetes.commons.leader.LeaderProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

import io.leaderelection.interop.ConfigMapLock;
import io.leaderelection.runtime.Election;
import io.leaderelection.runtime.ElectionObserver;

/**
 * Wires the migration from Spring Cloud Kubernetes' elector, when it is present.
 */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(name = ElectionPlan.SPRING_CLOUD_ELECTOR)
@EnableConfigurationProperties(LeaderProperties.class)
class SpringCloudConfiguration {

	@Bean
	ElectionObserver leaderElectionConfigMapLock(Election election, ElectionPlan plan, ElectionBackend backend,
			LeaderProperties oldProperties) {
		if (backend instanceof KubernetesBackend kubernetes && backend.settings().needsPermit()) {
			return new ConfigMapLock(kubernetes.config(), oldProperties, plan.requiredPod(kubernetes.config()).name(),
					backend.settings().timings(), election::now);
		}
		return new ElectionObserver() {
		};
	}

}
