package io.leaderelection.apps.ownclient;

import java.util.concurrent.TimeUnit;

import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;

import io.leaderelection.LeaderTask;

/**
 * A user's application that builds a fabric8 client once it leads, and reads, watches and
 * writes with it.
 */
@SpringBootApplication
public class OwnClientApplication {

	public static void main(String[] args) {
		SpringApplication.run(OwnClientApplication.class, args);
	}

	@Bean
	LeaderTask useOwnClient() {
		return (term) -> {
			try (KubernetesClient client = new KubernetesClientBuilder().build()) {
				var lease = client.leases().withName("sample-app");
				String seen = lease.require().getMetadata().getResourceVersion();
				lease.waitUntilCondition((now) -> !now.getMetadata().getResourceVersion().equals(seen), 1,
						TimeUnit.MINUTES);
				client.resource(new ConfigMapBuilder().withNewMetadata().withGenerateName("own-").endMetadata().build())
					.create();
				System.out.println("The application's own client works");
			}
			catch (RuntimeException | LinkageError ex) {
				System.out.println("The application's own client fails: " + ex);
			}
		};
	}

}
