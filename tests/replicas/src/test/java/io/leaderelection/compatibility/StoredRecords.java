package io.leaderelection.compatibility;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.leaderelection.harness.Application;
import io.leaderelection.harness.Arena;
import io.leaderelection.harness.PodObjects;
import io.leaderelection.harness.Project;
import io.leaderelection.harness.Replica;
import io.leaderelection.harness.Waits;
import io.leaderelection.shardrecorder.RecordedShardWork;

/**
 * What a release left in the API server when its only replica was killed at work.
 *
 * @param leases all its Leases
 * @param pod the metadata of its pod
 * @param shown what its endpoints said of the stored state
 * @param dues the due times of the runs that it began, by job or key
 * @param highestToken the highest fencing token of its leadership
 */
record StoredRecords(List<Lease> leases, ObjectMeta pod, List<String> shown, Map<String, List<String>> dues,
		long highestToken) {

	static final ObjectMapper JSON = new ObjectMapper().registerModule(new JavaTimeModule());

	static final String LABEL = "example.com/leader";

	static final int SHARDS = 6;

	private static final Pattern DUE = Pattern.compile("The (\\w+) (?:job|key) is due at (\\S+)\\.");

	private static final Pattern STORED = Pattern
		.compile("(/holder|/address|/shards/(count|owners/.*/shards)|.*(daily|failing|added)]?/"
				+ "(lastRun|lastSuccess|nextRun|attempts|paused|lastErrorAt))=.*");

	static StoredRecords of(Version version) {
		return Waits.get(() -> JSON.readValue(file(version).toFile(), StoredRecords.class));
	}

	static Path file(Version version) {
		return Project.ROOT.resolve("tests/replicas/src/test/resources/released/stored-" + version + ".json");
	}

	/** Starts a program, in a pod, with all that a version could store. */
	static Replica start(Arena arena, String name, Application program, Version version) {
		arena.allowShards();
		arena.allow("", "pods", "get", "list", "watch", "patch");
		PodObjects.create(arena, name);
		Application all = program.with("--leader-election.pod.label=" + LABEL, "--leader-election.pod.deletion-cost=77",
				"--management.endpoints.web.exposure.include=leaderelection,leaderjobs",
				"--management.endpoint.leaderjobs.access=read-only", "--jobs.daily=3650d",
				"--jobs.endless=* * * * * *");
		if (version.isAtLeast(Version.V0_2_0)) {
			all = all.withSource(RecordedShardWork.class)
				.with("--leader-election.shards=" + SHARDS, "--leader-election.address=http://127.0.0.1:1");
		}
		if (version.isAtLeast(Version.V0_3_0)) {
			all = all.with("--jobs.keyed=true", "--jobs.added=true");
		}
		Replica replica = arena.start(name, all, null);
		replica.awaitRole();
		return replica;
	}

	static ObjectMeta pod(Arena arena, String name) {
		return arena.admin.pods().inNamespace(arena.namespace).withName(name).require().getMetadata();
	}

	static List<String> shownBy(Replica replica) {
		return Stream
			.concat(Facts.of("", replica.get("/actuator/leaderelection")),
					Facts.of("leaderjobs", replica.get("/actuator/leaderjobs")))
			.filter(STORED.asMatchPredicate())
			.sorted()
			.toList();
	}

	static Map<String, List<String>> duesOf(Replica replica) {
		return DUE.matcher(replica.output())
			.results()
			.collect(Collectors.groupingBy((run) -> run.group(1), TreeMap::new,
					Collectors.mapping((run) -> run.group(2), Collectors.toList())));
	}

}
