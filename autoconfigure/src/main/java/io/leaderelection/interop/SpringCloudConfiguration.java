package io.leaderelection.interop;

import io.leaderelection.election.config.ElectionPlan;
import io.leaderelection.election.context.Feature;
import io.leaderelection.election.context.KubernetesBackend;
import io.leaderelection.election.driver.Election;
import io.leaderelection.election.rules.ElectionSettings;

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
		return (start) -> start.withBackend(
				(backend) -> backend.kubernetes()
					.filter((kubernetes) -> backend.settings().has(ElectionSettings.Option.NEEDS_PERMIT))
					.map(KubernetesBackend::connection)
					.ifPresent((connection) -> start.addObserver(new ConfigMapLock(connection.newClient(),
							oldProperties, start.plan().requiredPod(connection.config()), backend.settings().timings(),
							election::now))));
	}

}
