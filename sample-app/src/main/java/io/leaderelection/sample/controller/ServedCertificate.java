package io.leaderelection.sample.controller;

import java.util.Objects;

import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.KubernetesClient;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.actuate.health.Health;
import org.springframework.boot.actuate.health.HealthIndicator;
import org.springframework.boot.autoconfigure.ssl.SslBundleRegistrar;
import org.springframework.boot.context.event.ApplicationStartedEvent;
import org.springframework.boot.ssl.SslBundleRegistry;
import org.springframework.context.annotation.Profile;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Component;

/**
 * Every replica serves the certificate that is in the Secret. At the very first start
 * there is none until one of them leads, so each starts with a stand-in, and is not ready
 * until it has the real one.
 */
@Component
@Profile("controller")
class ServedCertificate implements SslBundleRegistrar, HealthIndicator {

	private static final Logger logger = LoggerFactory.getLogger(ServedCertificate.class);

	private static final String BUNDLE = "webhook";

	private final KubernetesClient client;

	private final String secretName;

	private volatile @Nullable SslBundleRegistry bundles;

	private volatile boolean loaded;

	ServedCertificate(KubernetesClient client, @Value("${sample.certificate.secret-name}") String secretName) {
		this.client = client;
		this.secretName = secretName;
	}

	@Override
	public void registerBundles(SslBundleRegistry registry) {
		registry.registerBundle(BUNDLE, KeyAndCertificate.newAuthority().toBundle());
		this.bundles = registry;
	}

	/** Only now does the web server follow its bundle. */
	@EventListener(ApplicationStartedEvent.class)
	void follow() {
		this.client.secrets().withName(this.secretName).inform(new OnChange<>(this::load));
	}

	private void load(Secret secret) {
		KeyAndCertificate.read(secret.getData(), "tls").ifPresent((served) -> {
			Objects.requireNonNull(this.bundles).updateBundle(BUNDLE, served.toBundle());
			this.loaded = true;
			logger.info("Serving {}", served);
		});
	}

	@Override
	public Health health() {
		return (this.loaded ? Health.up() : Health.outOfService()).build();
	}

}
