package io.leaderelection.interop;

import java.time.Duration;
import java.util.Optional;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.leaderelection.election.kubernetes.ObjectName;
import io.leaderelection.election.kubernetes.http.ApiClient;
import io.leaderelection.election.kubernetes.http.ApiException;
import io.leaderelection.election.rules.Failure;

import org.springframework.cloud.kubernetes.commons.leader.LeaderProperties;

/**
 * Spring Cloud Kubernetes' lock: an entry in a ConfigMap that names a pod, and counts
 * only while that pod is Ready. Its own code for this needs a fabric8 client, whose
 * answers would wait for the application's thread pools.
 */
final class ConfigMapEntry {

	private final ApiClient api;

	private final Duration timeout;

	private final ObjectName configMap;

	private final String key;

	private final boolean mayCreate;

	private final ObjectName ownPod;

	ConfigMapEntry(ApiClient api, Duration timeout, LeaderProperties properties, ObjectName ownPod) {
		this.api = api;
		this.timeout = timeout;
		this.configMap = new ObjectName(properties.getNamespace(ownPod.namespace()), properties.getConfigMapName());
		this.key = properties.getLeaderIdPrefix() + properties.getRole();
		this.mayCreate = properties.isCreateConfigMap();
		this.ownPod = ownPod;
	}

	Reading read() throws ApiException {
		Optional<JsonNode> stored = find(path());
		String holder = stored.map(this::holder).orElse("");
		boolean held = !holder.isBlank() && isReady(new ObjectName(this.ownPod.namespace(), holder));
		return new Reading(stored, held, holder.equals(this.ownPod.name()));
	}

	/**
	 * Takes the lock if it was free and has not changed since, and says whether it did.
	 */
	boolean claim(Reading reading) throws ApiException {
		Optional<JsonNode> stored = reading.configMap;
		if (reading.held) {
			return false;
		}
		if (reading.namesUs) {
			// This pod is no longer Ready.
			release();
			return false;
		}
		if (!isReady(this.ownPod)) {
			return false;
		}
		ObjectNode taken = stored.isPresent() ? (ObjectNode) stored.get() : newConfigMap();
		taken.withObjectProperty("data").put(this.key, this.ownPod.name());
		try {
			this.api.call(stored.isPresent() ? "PUT" : "POST",
					stored.isPresent() ? path() : this.configMap.core("configmaps"), taken, this.timeout);
			return true;
		}
		catch (ApiException ex) {
			if (ex.toFailure().kind() == Failure.Kind.CONFLICT) {
				return false;
			}
			throw ex;
		}
	}

	void release() throws ApiException {
		JsonNode stored = find(path()).orElse(null);
		if (stored != null && holder(stored).equals(this.ownPod.name())) {
			stored.withObjectProperty("data").remove(this.key);
			this.api.call("PUT", path(), stored, this.timeout);
		}
	}

	private ObjectNode newConfigMap() throws ApiException {
		if (!this.mayCreate) {
			throw new ApiException("The ConfigMap " + this.configMap
					+ " does not exist, and spring.cloud.kubernetes.leader.create-config-map is false");
		}
		ObjectNode created = JsonNodeFactory.instance.objectNode();
		created.putObject("metadata")
			.put("name", this.configMap.name())
			.putObject("labels")
			.put("provider", "spring-cloud-kubernetes")
			.put("kind", "leaders");
		return created;
	}

	private String holder(JsonNode stored) {
		return stored.path("data").path(this.key).asText();
	}

	private boolean isReady(ObjectName pod) throws ApiException {
		for (JsonNode condition : find(pod.podPath()).orElse(MissingNode.getInstance()).at("/status/conditions")) {
			if (condition.path("type").asText().equals("Ready")) {
				return condition.path("status").asText().equalsIgnoreCase("True");
			}
		}
		return false;
	}

	private Optional<JsonNode> find(String path) throws ApiException {
		try {
			return Optional.of(this.api.get(path, this.timeout));
		}
		catch (ApiException ex) {
			if (ex.isNotFound()) {
				return Optional.empty();
			}
			throw ex;
		}
	}

	private String path() {
		return this.configMap.core("configmaps/") + ApiClient.encode(this.configMap.name());
	}

	record Reading(Optional<JsonNode> configMap, boolean held, boolean namesUs) {

		boolean isOurs() {
			return this.held && this.namesUs;
		}

	}

}
