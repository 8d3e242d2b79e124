package io.leaderelection.autoconfigure;

import io.leaderelection.config.ElectionPlan;
import io.leaderelection.driver.Election;
import io.leaderelection.interop.ConfigMapLock;
import io.leaderelection.protocol.lease.ElectionSettings;
import io.leaderelection.spring.context.Feature;
import io.leaderelection.spring.context.KubernetesBackend;

import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.cloud.kubernetes.commons.leader.LeaderProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/**
 * Wires the migration from Spring Cloud Kubernetes' elector, when it is present.
 */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(name = ElectionPlan.SPRING_CLOUD_ELECTOR)
@EnableConfigurationProperties(LeaderProperties.class)
class SpringCloudConfiguration {

	@Bean
	Feature leaderElectionConfigMapLock(Election election, LeaderProperties oldProperties) {
		return (start) -> start.withBackend((backend) -> backend.kubernetes()
			.filter((kubernetes) -> backend.settings().has(ElectionSettings.Option.NEEDS_PERMIT))
			.map(KubernetesBackend::connection)
			.ifPresent((connection) -> start.addObserver(new ConfigMapLock(connection.newClient(), oldProperties,
				start.plan().requiredPod(connection.config()), backend.settings().timings(), election::now))));
	}

}
