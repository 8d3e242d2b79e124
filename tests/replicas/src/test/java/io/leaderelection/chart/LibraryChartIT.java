package io.leaderelection.chart;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.leaderelection.harness.Project;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import static io.leaderelection.chart.Helm.yaml;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * A chart from {@code helm create}, changed by the very steps of the library's manual.
 */
class LibraryChartIT {

	private static Helm helm;

	private static Path chart;

	@BeforeAll
	static void followTheManual() throws IOException {
		helm = new Helm();
		chart = helm.directory.resolve("orders");
		helm.run("create", chart.toString());
		List<String> steps = Pattern.compile("(?s)```\\w+\n(.*?)```")
			.matcher(Files.readString(Project.ROOT.resolve("docs/deployment.md")).split("## The library chart")[1])
			.results()
			.map((block) -> block.group(1))
			.toList();
		edit("Chart.yaml", read("Chart.yaml") + steps.get(0).replace("../leader-election", Project.ROOT.toString()));
		helm.run("dependency", "update", "--skip-refresh", chart.toString());
		edit("templates/leader-election.yaml", steps.get(1));
		edit("templates/deployment.yaml", patch(read("templates/deployment.yaml"), steps.get(2)));
		edit("values.yaml",
				((ObjectNode) yaml(read("values.yaml"))).setAll((ObjectNode) yaml(steps.get(3))).toString());
	}

	@Test
	void passesLint() {
		assertThat(helm.run("lint", "--strict", chart.toString())).contains("0 chart(s) failed");
	}

	@ParameterizedTest
	@ValueSource(strings = { "", "leaderElection: {followersReady: false, fastFailover: false, drainTimeout: 1m}",
			"{global: {leaderElection: {leaseDuration: 30}}, leaderElection: {shards: 8, leaderService: {enabled: true}}}",
			"leaderElection: {shards: '8', deletionCost: '5', fastFailover: 'False', leaderService: {enabled: 'true'}}" })
	void getsWhatTheApplicationChartHas(String values) {
		Map<String, JsonNode> own = helm.render(chart, "orders", values);
		Map<String, JsonNode> reference = helm.render(Helm.CHART, "orders", Helm.IMAGE, values);
		assertThat(own.get("Role/orders-leader-election").get("rules"))
			.isEqualTo(reference.get("Role/orders").get("rules"));
		assertThat(own.get("RoleBinding/orders-leader-election").get("subjects"))
			.isEqualTo(reference.get("RoleBinding/orders").get("subjects"));
		JsonNode deployment = own.get("Deployment/orders");
		JsonNode expected = reference.get("Deployment/orders");
		for (String field : List.of("strategy", "terminationGracePeriodSeconds", "lifecycle", "startupProbe",
				"livenessProbe", "readinessProbe")) {
			assertThat(deployment.findValue(field))
				.hasToString(expected.findValue(field).toString().replace("\"management\"", "8081"));
		}
		assertThat(expected.findValue("env")).filteredOn((each) -> !each.path("name").asText().equals("SERVER_PORT"))
			.containsExactlyElementsOf(deployment.findValue("env"));
	}

	@Test
	void theLeaderServiceIsTheChartsOwnPlusTheLabel() {
		assertThat(helm.render(chart, "orders")).doesNotContainKey("Service/orders-leader");
		Map<String, JsonNode> objects = helm.render(chart, "orders",
				"leaderElection: {leaderService: {enabled: true}}");
		JsonNode leader = objects.get("Service/orders-leader");
		JsonNode all = objects.get("Service/orders");
		assertThat(leader.at("/spec/selector"))
			.isEqualTo(((ObjectNode) all.at("/spec/selector")).put("leaderelection.io/leader", "true"));
		assertThat(leader.at("/metadata/labels")).isEqualTo(all.at("/metadata/labels"));
		assertThat(leader.at("/spec/ports")).isEqualTo(yaml("[{name: http, port: 8080, targetPort: http}]"));
	}

	@Test
	void theLongestNameStillGivesAValidLeaderService() {
		assertThat(helm
			.render(chart, "orders", "fullnameOverride: " + "x".repeat(63),
					"leaderElection: {leaderService: {enabled: true}}")
			.keySet()).anyMatch((key) -> key.matches("Service/x{47}-[0-9a-f]{8}-leader"));
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
			leaderElection: {leaseDuraton: 20} | has no key "leaseDuraton"
			global: {leaderElection: {leaderService: {enable: true}}} | leaderService has no key "enable"
			leader-election: {enabled: false} | not allowed
			leaderElection: false | must be a map
			leaderElection: {leaderService: true} | must be a map
			leaderElection: {followersReady: "no"} | Write true or false
			leaderElection: {onLost: retry} | Use exit, recover, fail-liveness or rejoin
			leaderElection: {id: Not_A_Name} | lower-case
			leaderElection: {leaderService: {label: "a: b"}} | not a label's key
			leaderElection: {shards: 1025} | from 0 to 1024
			leaderElection: {deletionCost: 1.5} | whole number
			leaderElection: {leaseDuration: 10, renewDeadline: 10} | must be less than leaseDuration
			leaderElection: {enabled: false} | allowMultipleLeaders
			{replicaCount: 1, autoscaling: {enabled: true}, leaderElection: {enabled: false}} | allowMultipleLeaders
			podLabels: {leaderelection.io/leader: "true"} | must not set
			""")
	void mistakesAreRefusedWithoutASchema(String values, String reason) {
		assertThat(helm.refusal(chart, values)).contains(reason);
	}

	@Test
	void theLongestLeaseNameForShardsLeavesRoomForTheMembers() {
		String values = "leaderElection: {shards: 1, id: %s}";
		assertThat(helm.render(chart, "orders", values.formatted("x".repeat(243))).toString())
			.contains("x".repeat(243) + "-member-99");
		assertThat(helm.refusal(chart, values.formatted("x".repeat(244)))).contains("at most 243");
	}

	/** Puts each added line of a diff after the line that precedes it there. */
	private static String patch(String text, String diff) {
		StringBuilder result = new StringBuilder(text);
		int position = 0;
		for (String line : diff.lines().filter((each) -> !each.equals(" ...")).toList()) {
			String content = line.substring(1) + "\n";
			if (line.startsWith("+")) {
				result.insert(position, content);
			}
			position = result.indexOf(content, position);
			assertThat(position).as("the place of %s", line).isNotNegative();
			position += content.length();
		}
		return result.toString();
	}

	private static String read(String file) throws IOException {
		return Files.readString(chart.resolve(file));
	}

	private static void edit(String file, String content) throws IOException {
		Files.writeString(chart.resolve(file), content);
	}

}
