package io.leaderelection.harness;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;

/**
 * A pod as kubectl showed it.
 */
public record PodView(JsonNode json) {

	public String name() {
		return this.json.at("/metadata/name").asText();
	}

	public String address() {
		return this.json.at("/status/podIP").asText();
	}

	public JsonNode readyCondition() {
		return find("/status/conditions", "type", "Ready");
	}

	public boolean isReady() {
		return readyCondition().path("status").asText().equals("True") && !isTerminating();
	}

	public boolean isTerminating() {
		return this.json.path("metadata").has("deletionTimestamp");
	}

	public String node() {
		return this.json.at("/spec/nodeName").asText();
	}

	public boolean hasStarted() {
		return container("app").path("started").asBoolean();
	}

	public boolean hasVersion(String tag) {
		return this.json.at("/spec/containers").findValuesAsText("image").contains("localhost/sample-app:" + tag);
	}

	public JsonNode container(String name) {
		JsonNode status = find("/status/containerStatuses", "name", name);
		return status.isMissingNode() ? find("/status/initContainerStatuses", "name", name) : status;
	}

	public String containerId(String name) {
		return container(name).path("containerID").asText("none");
	}

	public int restarts() {
		return container("app").path("restartCount").asInt();
	}

	private JsonNode find(String list, String key, String value) {
		return this.json.at(list)
			.valueStream()
			.filter((item) -> item.path(key).asText().equals(value))
			.findAny()
			.orElse(MissingNode.getInstance());
	}

	@Override
	public String toString() {
		return name() + " " + container("app");
	}

}
