package io.leaderelection.election.kubernetes.pod;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

import com.fasterxml.jackson.databind.JsonNode;
import io.leaderelection.election.kubernetes.ObjectName;
import io.leaderelection.election.rules.ContainerRef;

/**
 * Which container this process runs in. It is read off the termination log that the
 * kubelet mounts into each one, because a configured name could be a sidecar's, and its
 * exit would then count as the leader's.
 *
 * @param aliveAt a moment at which this process was running
 */
public record OwnContainer(ObjectName pod, String podUid, String name, Instant aliveAt) {

	private static final Pattern TERMINATION_LOG = Pattern
		.compile("^\\S+ \\S+ \\S+ \\S*/([0-9a-f-]{32,36})/containers/([a-z0-9-]+)/[0-9a-f]+ ", Pattern.MULTILINE);

	public static Optional<OwnContainer> find(ObjectName pod, Path mountInfo) {
		try {
			List<MatchResult> mounts = TERMINATION_LOG.matcher(Files.readString(mountInfo, StandardCharsets.ISO_8859_1))
				.results()
				.toList();
			return (mounts.size() == 1)
					? Optional.of(new OwnContainer(pod, mounts.get(0).group(1), mounts.get(0).group(2), Instant.now()))
					: Optional.empty();
		}
		catch (IOException ex) {
			return Optional.empty();
		}
	}

	/**
	 * This container as its pod's status shows it, which may lag behind a restart.
	 */
	Optional<ContainerRef> in(JsonNode pod) {
		if (!mayAppearIn(pod)) {
			return Optional.empty();
		}
		for (JsonNode status : statuses(pod)) {
			if (status.path("name").asText().equals(this.name) && status.path("state").has("running")) {
				return Optional.of(new ContainerRef(this.pod.namespace(), this.pod.name(), this.podUid,
						status.path("containerID").asText(), this.aliveAt));
			}
		}
		return Optional.empty();
	}

	/** A native sidecar is listed among the init containers. */
	static List<JsonNode> statuses(JsonNode pod) {
		List<JsonNode> statuses = new ArrayList<>();
		pod.at("/status/containerStatuses").forEach(statuses::add);
		pod.at("/status/initContainerStatuses").forEach(statuses::add);
		return statuses;
	}

	boolean mayAppearIn(JsonNode pod) {
		// In a shared process namespace, a process can outlive its container's first one.
		boolean sharesProcesses = pod.at("/spec/shareProcessNamespace").asBoolean()
				|| pod.at("/spec/hostPID").asBoolean();
		return !sharesProcesses && pod.at("/metadata/uid").asText().equals(this.podUid);
	}

}
