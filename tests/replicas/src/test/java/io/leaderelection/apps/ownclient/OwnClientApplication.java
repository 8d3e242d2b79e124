package io.leaderelection.apps.ownclient;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.leaderelection.LeaderTask;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;
import org.springframework.util.function.ThrowingSupplier;

/**
 * A user's application whose fabric8 client has settings that only its code knows. Once
 * it leads, it reads, watches and writes with that client.
 */
@SpringBootApplication
public class OwnClientApplication {

	public static void main(String[] args) {
		SpringApplication.run(OwnClientApplication.class, args);
	}

	@Bean
	KubernetesClient client(Environment environment) {
		Config config = Config.autoConfigure("own");
		if (environment.containsProperty("own.proxy")) {
			Path token = Path.of(environment.getRequiredProperty("own.token"));
			// Nothing listens there, so only the proxy leads to the API server.
			config.setMasterUrl("https://127.0.0.1:1/");
			config.setHttpsProxy(environment.getProperty("own.proxy"));
			config.setOauthTokenProvider(ThrowingSupplier.of(() -> Files.readString(token))::get);
		}
		return new KubernetesClientBuilder().withConfig(config).build();
	}

	@Bean
	LeaderTask useOwnClient(KubernetesClient client) {
		return (term) -> {
			try {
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
