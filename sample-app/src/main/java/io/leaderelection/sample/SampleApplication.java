package io.leaderelection.sample;

import io.fabric8.kubernetes.client.KubernetesClientBuilder;

import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;

@SpringBootApplication
public class SampleApplication {

	public static void main(String[] args) {
		SpringApplication.run(SampleApplication.class, args);
	}

	@Bean
	CredentialStore credentialStore(@Value("${sample.secret-name:}") String secretName) {
		return secretName.isEmpty() ? new MemoryCredentialStore()
				: new SecretCredentialStore(new KubernetesClientBuilder().build(), secretName);
	}

}
