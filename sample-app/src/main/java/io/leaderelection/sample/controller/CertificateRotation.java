package io.leaderelection.sample.controller;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.ValidatingWebhook;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.ValidatingWebhookConfiguration;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.WebhookClientConfig;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.leaderelection.LeaderQueue;
import io.leaderelection.Term;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Profile;
import org.springframework.stereotype.Component;

/**
 * The leader keeps the webhook's certificate in a Secret. The authority stays the same,
 * so the API server trusts a replica both before and after it has reloaded. As a queue's
 * key, this is done at the first start, after any edit, and again after a failure.
 */
@Component
@Profile("controller")
class CertificateRotation {

	private static final Logger logger = LoggerFactory.getLogger(CertificateRotation.class);

	/** How long a certificate outlives its rotation, in case nobody leads just then. */
	private static final Duration SPARE = Duration.ofDays(30);

	private final KubernetesClient client;

	private final String secretName;

	private final Duration period;

	private final Resource<ValidatingWebhookConfiguration> registration;

	private final LeaderQueue queue;

	CertificateRotation(KubernetesClient client, @Value("${sample.certificate.secret-name}") String secretName,
			@Value("${sample.certificate.rotation-period}") Duration period) {
		this.client = client;
		this.secretName = secretName;
		this.period = period;
		this.registration = client.admissionRegistration()
			.v1()
			.validatingWebhookConfigurations()
			.withName(client.getNamespace() + "." + secretName);
		this.queue = LeaderQueue.of(() -> List.of(secretName), this::reconcile);
	}

	@Bean
	LeaderQueue certificates() {
		this.client.secrets()
			.withName(this.secretName)
			.inform(new OnChange<>((any) -> this.queue.add(this.secretName)));
		this.registration.inform(new OnChange<>((any) -> this.queue.add(this.secretName)));
		return this.queue;
	}

	// Each write names the version that was read, so a former leader's late one fails.
	private void reconcile(String name, Term term) throws Exception {
		ValidatingWebhookConfiguration webhooks = this.registration.get();
		List<WebhookClientConfig> callers = (webhooks == null) ? List.of()
				: webhooks.getWebhooks().stream().map(ValidatingWebhook::getClientConfig).toList();
		Set<String> hosts = new HashSet<>(Set.of("localhost"));
		callers.forEach(
				(each) -> hosts.add(each.getService().getName() + "." + each.getService().getNamespace() + ".svc"));

		Secret secret = this.client.secrets().withName(name).get();
		Map<String, String> data = (secret != null) ? new HashMap<>(secret.getData()) : new HashMap<>();
		Optional<KeyAndCertificate> authority = KeyAndCertificate.read(data, "ca");
		KeyAndCertificate served = KeyAndCertificate.read(data, "tls").orElse(null);
		if (authority.isEmpty() || served == null || !served.hosts().equals(hosts) || untilDue(served).isNegative()) {
			KeyAndCertificate signer = authority.orElseGet(KeyAndCertificate::newAuthority);
			served = signer.issue(hosts, this.period.plus(SPARE));
			data.putAll(signer.toData("ca"));
			data.putAll(served.toData("tls"));
			store(secret, data);
			logger.info("Issued {} with fencing token {}", served, term.fencingToken());
		}

		String trusted = Objects.requireNonNull(data.get("ca.crt"));
		if (!callers.stream().allMatch((each) -> trusted.equals(each.getCaBundle()))) {
			callers.forEach((each) -> each.setCaBundle(trusted));
			this.client.resource(webhooks).update();
		}
		this.queue.add(name, untilDue(served));
	}

	private Duration untilDue(KeyAndCertificate served) {
		return Duration.between(Instant.now(), served.issuedAt().plus(this.period));
	}

	private void store(@Nullable Secret before, Map<String, String> data) {
		if (before != null) {
			this.client.resource(before.edit().withData(data).build()).update();
		}
		else {
			this.client
				.resource(new SecretBuilder().withNewMetadata()
					.withName(this.secretName)
					.endMetadata()
					.withData(data)
					.build())
				.create();
		}
	}

}
