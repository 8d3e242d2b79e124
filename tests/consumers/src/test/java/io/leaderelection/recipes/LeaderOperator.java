package io.leaderelection.recipes;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.javaoperatorsdk.operator.Operator;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.leaderelection.LeaderTask;

import org.springframework.context.Lifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

@Configuration
class LeaderOperator {

	@Bean
	LeaderTask operator(KubernetesClient client, List<Reconciler<?>> reconcilers) {
		return LeaderTask.of(new Lifecycle() {
			private volatile Operator operator;

			@Override
			public void start() {
				this.operator = new Operator((settings) -> settings.withKubernetesClient(client)
					.withCloseClientOnStop(false)
					// Otherwise stop() returns while reconcilers still run.
					.withReconciliationTerminationTimeout(Duration.ofDays(365)));
				reconcilers.forEach(this.operator::register);
				// An interrupt would leave it half started, and then stop() does not stop
				// it.
				CompletableFuture.runAsync(this.operator::start).join();
			}

			@Override
			public void stop() {
				if (this.operator != null) {
					this.operator.stop();
					this.operator = null;
				}
			}

			@Override
			public boolean isRunning() {
				return this.operator != null;
			}
		});
	}

}
