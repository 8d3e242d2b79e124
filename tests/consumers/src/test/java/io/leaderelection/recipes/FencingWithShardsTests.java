package io.leaderelection.recipes;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

import io.leaderelection.Leadership;
import io.leaderelection.Shards;
import io.leaderelection.autoconfigure.LeaderElectionAutoConfiguration;
import io.leaderelection.test.TestCluster;
import io.leaderelection.test.TestReplica;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.jdbc.core.simple.JdbcClient;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Runs the statements of the page on fencing together, while shards come, change and go.
 */
@Tag("slow")
class FencingWithShardsTests {

	private static final List<String> TENANTS = List.of("acme", "bolt", "corp", "dune", "echo", "fern");

	private final Map<String, Long> keyTokens = new HashMap<>();

	private long leaderToken;

	private JdbcClient database;

	private List<String> statements;

	@Test
	void everyCurrentTermWritesAndEveryFormerOneIsRefused() throws Exception {
		this.statements = Pattern.compile("(?s)```sql(.+?)```")
			.matcher(Files.readString(Path.of("../../docs/fencing.md")))
			.results()
			.map((block) -> block.group(1))
			.toList();
		try (Postgres postgres = new Postgres(); TestCluster cluster = TestCluster.of(Application.class)) {
			this.database = JdbcClient.create(postgres.start());
			this.database.sql("""
					CREATE TABLE job (id INT, state TEXT, fencing_token %1$s);
					CREATE TABLE tenant (id TEXT, plan TEXT, invoice TEXT, key_token %1$s, leader_token %1$s);
					INSERT INTO job (id) VALUES (1)""".formatted("BIGINT NOT NULL DEFAULT 0")).update();
			TENANTS.forEach((key) -> this.database.sql("INSERT INTO tenant (id) VALUES (?)").param(key).update());
			for (int shards : List.of(0, 4, 4, 7, 0)) {
				rollOut(cluster, shards);
				writeAsOwners(cluster, shards);
				writeAsLeader(cluster);
				TENANTS
					.forEach((key) -> assertThat(accepts(1, key, this.keyTokens.get(key))).as("after the nightly job")
						.isTrue());
			}
		}
	}

	private static void rollOut(TestCluster cluster, int shards) {
		List<TestReplica> old = cluster.replicas();
		for (int i = 0; i < 2; i++) {
			cluster.add("leader-election.shards=" + shards, "spring.main.web-application-type=none");
			if (!old.isEmpty()) {
				old.get(i).stop();
			}
		}
		cluster.advance(Duration.ofMinutes(1));
	}

	private void writeAsOwners(TestCluster cluster, int shards) {
		for (String key : TENANTS) {
			long token = token((shards > 0) ? cluster.ownerOf(key).bean(Shards.class).leadershipOf(key)
					: cluster.leader().bean(Leadership.class));
			assertThat(accepts(1, key, token)).as("%s with %d shards", key, shards).isTrue();
			Long former = this.keyTokens.put(key, token);
			assertThat(former != null && accepts(1, key, former)).as("a late write for %s", key).isFalse();
		}
	}

	private void writeAsLeader(TestCluster cluster) {
		long former = this.leaderToken;
		this.leaderToken = token(cluster.leader().bean(Leadership.class));
		for (int statement : List.of(0, 2)) {
			for (String key : TENANTS) {
				assertThat(accepts(statement, key, this.leaderToken)).as("the leader").isTrue();
				assertThat(accepts(statement, key, former)).as("a former leader").isFalse();
			}
		}
	}

	private static long token(Leadership leadership) {
		return leadership.currentTerm().orElseThrow().fencingToken();
	}

	private boolean accepts(int statement, String key, long token) {
		return this.database.sql(this.statements.get(statement))
			.params(Map.of("id", 1, "key", key, "token", token, "state", "done", "plan", "gold", "invoice", "sent"))
			.update() == 1;
	}

	@ImportAutoConfiguration(LeaderElectionAutoConfiguration.class)
	static class Application {

	}

}
