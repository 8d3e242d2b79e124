package io.leaderelection.sample;

import java.net.HttpURLConnection;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.Optional;

import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;

/**
 * Keeps the credential in a Secret. The fencing check and the write are one step, because
 * the update names the resourceVersion that was checked.
 */
final class SecretCredentialStore implements CredentialStore, AutoCloseable {

	private static final String FENCING_TOKEN = "sample.leaderelection.io/fencing-token";

	private static final String ROTATED_BY = "sample.leaderelection.io/rotated-by";

	private final KubernetesClient client;

	private final String name;

	SecretCredentialStore(KubernetesClient client, String name) {
		this.client = client;
		this.name = name;
	}

	@Override
	public Optional<Credential> read() {
		return fetch().filter((secret) -> secret.getData().containsKey("password"))
			.map((secret) -> new Credential(
					new String(Base64.getDecoder().decode(secret.getData().get("password")), StandardCharsets.UTF_8),
					secret.getMetadata().getAnnotations().getOrDefault(ROTATED_BY, "unknown"), fencingToken(secret)));
	}

	// The schedule and the guard may both write, and must not conflict with each other.
	@Override
	public synchronized boolean write(Credential credential) {
		Optional<Secret> current = fetch();
		if (current.isPresent() && fencingToken(current.get()) > credential.fencingToken()) {
			return false;
		}
		Secret next = current.map(SecretBuilder::new)
			.orElseGet(SecretBuilder::new)
			.editOrNewMetadata()
			.withName(this.name)
			.addToAnnotations(FENCING_TOKEN, Long.toString(credential.fencingToken()))
			.addToAnnotations(ROTATED_BY, credential.rotatedBy())
			.endMetadata()
			.addToData("password",
					Base64.getEncoder().encodeToString(credential.password().getBytes(StandardCharsets.UTF_8)))
			.build();
		try {
			if (current.isPresent()) {
				this.client.resource(next).update();
			}
			else {
				this.client.resource(next).create();
			}
			return true;
		}
		catch (KubernetesClientException ex) {
			if (ex.getCode() == HttpURLConnection.HTTP_CONFLICT) {
				return false;
			}
			throw ex;
		}
	}

	private Optional<Secret> fetch() {
		return Optional.ofNullable(this.client.secrets().withName(this.name).get());
	}

	private static long fencingToken(Secret secret) {
		return Long.parseLong(secret.getMetadata().getAnnotations().getOrDefault(FENCING_TOKEN, "0"));
	}

	@Override
	public void close() {
		this.client.close();
	}

}
