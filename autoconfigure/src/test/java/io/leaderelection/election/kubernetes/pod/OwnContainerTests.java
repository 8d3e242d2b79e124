package io.leaderelection.election.kubernetes.pod;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Optional;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.leaderelection.election.kubernetes.ObjectName;
import io.leaderelection.election.rules.ContainerExit;
import io.leaderelection.election.rules.ContainerRef;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static org.assertj.core.api.Assertions.assertThat;

class OwnContainerTests {

	private static final String UID = "0b0e9c1a-5f0d-4c0e-9d55-3c1b1f6f2a10";

	private static final ObjectName POD = new ObjectName("ns", "pod");

	private static final String STATUS = """
			{"metadata": {"uid": "%s"}, "spec": {"shareProcessNamespace": %s}, "status": {"containerStatuses": [
			 {"name": "sidecar", "containerID": "c://side", "state": {"running": {}}},
			 {"name": "app", "containerID": "c://app", "state": {"%s": {}}}]}}""";

	@Test
	void isFoundByItsTerminationLog(@TempDir Path directory) throws IOException {
		String others = "1 2 0:1 / / rw - overlay overlay rw\n3 1 8:1 /var/lib/docker/containers/abc/hosts /etc/hosts rw - ext4 /dev/sda rw\n";
		Path mounts = Files.writeString(directory.resolve("mountinfo"), others);
		assertThat(OwnContainer.find(POD, mounts)).isEmpty();
		Files.writeString(mounts, others + "4 1 8:1 /var/lib/kubelet/pods/" + UID
				+ "/containers/app/5d2c01fe /dev/termination-log rw - ext4 /dev/sda rw\n");
		assertThat(OwnContainer.find(POD, mounts).orElseThrow()).returns(UID, OwnContainer::podUid)
			.returns("app", OwnContainer::name);
	}

	@ParameterizedTest
	@CsvSource({ UID + ", false, running, c://app", UID + ", false, waiting,", UID + ", true, running,",
			"another-pod, false, running," })
	void namesOnlyARunningContainerOfItsOwnPod(String uid, boolean shared, String state, String id) throws IOException {
		JsonNode pod = new ObjectMapper().readTree(STATUS.formatted(uid, shared, state));
		assertThat(new OwnContainer(POD, UID, "app", Instant.EPOCH).in(pod).map(ContainerRef::containerId))
			.isEqualTo(Optional.ofNullable(id));
	}

	@Test
	void aNativeSidecarIsNamedAndItsExitIsSeen() throws IOException {
		JsonNode pod = new ObjectMapper().readTree(
				"""
						{"metadata": {"uid": "%s"}, "status": {"initContainerStatuses": [
						 {"name": "app", "containerID": "c://new", "state": {"running": {}}, "lastState": {"terminated":
						  {"containerID": "c://old", "startedAt": "2026-01-01T00:00:00Z", "finishedAt": "2026-01-01T00:01:00Z"}}}]}}"""
					.formatted(UID));
		assertThat(new OwnContainer(POD, UID, "app", Instant.EPOCH).in(pod).map(ContainerRef::containerId))
			.contains("c://new");
		assertThat(ContainerExitWatch.exits(pod)).extracting(ContainerExit::containerId).containsExactly("c://old");
	}

}
