package io.leaderelection.chart;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

import com.fasterxml.jackson.databind.JsonNode;
import io.leaderelection.harness.Project;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.util.FileSystemUtils;

import static io.leaderelection.chart.Helm.CHART;
import static io.leaderelection.chart.Helm.IMAGE;
import static io.leaderelection.chart.Helm.env;
import static org.assertj.core.api.Assertions.assertThat;

class ChartIT {

	private final Helm helm = new Helm();

	@Test
	void passesLint() {
		assertThat(this.helm.run("lint", "--strict", CHART.toString(), "-f",
				Project.ROOT.resolve("sample-app/values.yaml").toString()))
			.contains("0 chart(s) failed");
	}

	@Test
	void thePackageRendersWhatTheFolderDoes() {
		this.helm.run("package", CHART.toString(), "--version=1.0.0", "--destination=" + this.helm.directory);
		assertThat(this.helm.render(this.helm.directory.resolve("leader-elected-app-1.0.0.tgz"), "shop", IMAGE))
			.isEqualTo(render("shop", ""));
	}

	@Test
	void theDefaultsAreTwoElectedReplicasWithLeastPrivilege() {
		Map<String, JsonNode> objects = render("shop", "");
		assertThat(objects).containsOnlyKeys("Deployment/shop", "Service/shop", "ServiceAccount/shop", "Role/shop",
				"RoleBinding/shop", "PodDisruptionBudget/shop");
		assertThat(rules(objects)).containsExactly("[leases] [shop] [get,list,watch,create,update]",
				"[events]  [create]", "[pods]  [list,watch]");
		assertThat(objects.get("Service/shop").at("/spec/ports").findValuesAsText("targetPort"))
			.containsExactly("http");
		JsonNode deployment = objects.get("Deployment/shop");
		assertThat(deployment.at("/spec/replicas").asInt()).isEqualTo(2);
		assertThat(deployment.findValues("httpGet")).hasSize(3)
			.allMatch((probe) -> probe.path("port").asText().equals("management"));
		assertThat(deployment.findValue("preferredDuringSchedulingIgnoredDuringExecution")).hasSize(1);
		assertThat(deployment.findValue("terminationGracePeriodSeconds").asInt()).isEqualTo(50);
	}

	@Test
	void permissionsFollowTheFeatures() {
		assertThat(rules(render("shop", "leaderElection: {fastFailover: false, events: false}"))).hasSize(1);
		assertThat(rules(render("shop", "leaderElection: {fastFailover: false, deletionCost: 5}")))
			.contains("[pods]  [patch]");
		assertThat(rules(render("shop", "leaderElection: {leaderService: {enabled: true}}")))
			.contains("[pods]  [list,watch,patch]");
		assertThat(render("shop", "leaderElection: {enabled: false, allowMultipleLeaders: true}"))
			.doesNotContainKey("Role/shop");
	}

	@Test
	void shardsReadEveryLeaseAndWriteOnlyTheirOwn() {
		Map<String, JsonNode> objects = render("shop", "leaderElection: {shards: 1024, waitForApiServer: true}");
		assertThat(env(objects.get("Deployment/shop"))).containsEntry("LEADERELECTION_SHARDS", "1024")
			.containsEntry("LEADERELECTION_WAITFORAPISERVER", "true");
		assertThat(rules(objects).get(1)).isEqualTo("[leases]  [list,watch]");
		assertThat(rules(objects).get(2)).startsWith("[leases] [shop-shards,shop-member-0,")
			.endsWith(",shop-member-99] [get,create,update]");
	}

	@Test
	void probesAndScrapesCanUseTls() {
		Map<String, JsonNode> objects = render("shop",
				"{probes: {scheme: https}, serviceMonitor: {enabled: true, tlsConfig: {serverName: shop}}}");
		assertThat(objects.get("Deployment/shop").findValuesAsText("scheme")).containsExactly("HTTPS", "HTTPS",
				"HTTPS");
		assertThat(objects.get("ServiceMonitor/shop").at("/spec/endpoints/0")).isEqualTo(Helm
			.yaml("{port: management, path: /actuator/prometheus, scheme: https, tlsConfig: {serverName: shop}}"));
	}

	@Test
	void alertsCanBeTunedAndLeftOut() {
		JsonNode rules = render("shop",
				"""
						prometheusRule:
						  enabled: true
						  alertLabels: {team: 7}
						  alerts: {ScheduledJobOverdue: {threshold: 14400000, for: 90, severity: page}, NoLeader: {enabled: "false"}}
						""")
			.get("PrometheusRule/shop")
			.at("/spec/groups/0/rules");
		assertThat(rules.findValuesAsText("alert")).contains("NoCandidates").doesNotContain("NoLeader");
		assertThat(rules).filteredOn((rule) -> rule.path("alert").asText().equals("ScheduledJobOverdue"))
			.singleElement()
			.satisfies((rule) -> {
				assertThat(rule.path("expr").asText()).endsWith(") > 14400000");
				assertThat(rule.path("for").asText()).isEqualTo("90s");
				assertThat(rule.path("labels")).isEqualTo(Helm.yaml("{namespace: default, severity: page, team: '7'}"));
			});
	}

	@Test
	void forwardingNeedsNoPermission() {
		Map<String, JsonNode> objects = render("shop", "leaderElection: {forwarding: {enabled: 'true'}}");
		assertThat(env(objects.get("Deployment/shop"))).containsEntry("LEADERELECTION_FORWARDING_ENABLED", "true");
		assertThat(rules(objects)).isEqualTo(rules(render("shop", "{}")));
	}

	@Test
	void theFlowSchemaIsTheOneInTheManifests() {
		JsonNode expected = Helm.yaml(Helm.manifest("flow-schema.yaml", "default", "shop"));
		assertThat(render("shop", "flowSchema: {create: true}").get("FlowSchema/default.shop").path("spec"))
			.isEqualTo(expected.path("spec"));
	}

	@Test
	void oneReplicaStillElectsAndHasNoBudget() {
		Map<String, JsonNode> objects = render("shop", "replicaCount: 1");
		assertThat(objects).doesNotContainKey("PodDisruptionBudget/shop");
		assertThat(objects.get("Deployment/shop").findValue("affinity")).isNull();
		assertThat(env(objects.get("Deployment/shop"))).containsEntry("LEADERELECTION_ENABLED", "true");
	}

	@Test
	void leaderOnlyReadinessCannotDeadlockARolloutOrADrain() {
		Map<String, JsonNode> objects = render("shop", "leaderElection: {followersReady: false}");
		assertThat(objects).doesNotContainKey("PodDisruptionBudget/shop");
		assertThat(objects.get("Deployment/shop").at("/spec/strategy/rollingUpdate/maxUnavailable").asText())
			.isEqualTo("100%");
		assertThat(render("shop", "leaderElection: {followersReady: false}\nstrategy: {type: Recreate}")
			.get("Deployment/shop")
			.at("/spec/strategy/type")
			.asText()).isEqualTo("Recreate");
	}

	@ParameterizedTest
	@ValueSource(strings = { "90", "'90'", "90s", "90 s", "1m30s", "1.5m", "90000ms", "90.0" })
	void durationsAreReadAsPeopleWriteThem(String duration) {
		assertThat(env(render("shop", "leaderElection: {leaseDuration: " + duration + "}").get("Deployment/shop")))
			.containsEntry("LEADERELECTION_LEASEDURATION", "90000ms");
	}

	@Test
	void numbersAndOddTextStayText() {
		JsonNode deployment = render("shop", """
				image: {tag: 20260101}
				leaderElection: {id: 12345678}
				env: [{name: COUNT, value: 10000000}, {name: ODD, value: "a: {{ b }}\\n- c"}]
				podAnnotations: {scrape: true, port: 8081}
				""").get("Deployment/shop");
		assertThat(deployment.findValue("image").asText()).isEqualTo("example.com/app:20260101");
		assertThat(env(deployment)).containsEntry("LEADERELECTION_LEASENAME", "12345678")
			.containsEntry("COUNT", "10000000")
			.containsEntry("ODD", "a: {{ b }}\n- c");
		assertThat(deployment.at("/spec/template/metadata/annotations"))
			.hasToString("{\"port\":\"8081\",\"scrape\":\"true\"}");
	}

	@Test
	void everyReleaseGetsValidNamesAndALeaseOfItsOwn() {
		List<String> leases = new ArrayList<>();
		for (String release : List.of("a.b", "a-b", "1st", "x".repeat(52) + "a", "x".repeat(52) + "b")) {
			Map<String, JsonNode> objects = render(release,
					"nameOverride: orders\nleaderElection: {leaderService: {enabled: true}}");
			assertThat(objects.keySet()).allMatch((key) -> key.matches("\\w+/[a-z]([-a-z0-9]{0,61}[a-z0-9])?"));
			leases.add(env(objects.values()
				.stream()
				.filter((object) -> object.path("kind").asText().equals("Deployment"))
				.findAny()
				.orElseThrow()).get("LEADERELECTION_LEASENAME"));
		}
		assertThat(leases).doesNotHaveDuplicates();
	}

	@Test
	void takesALongLeaseWithRecover() {
		JsonNode deployment = this.helm
			.render(CHART, "long",
					IMAGE + "\nleaderElection: {leaseDuration: 150s, renewDeadline: 120s, onLost: recover}")
			.get("Deployment/long");
		assertThat(env(deployment)).containsEntry("LEADERELECTION_ONLOST", "recover");
	}

	@Test
	void anUmbrellaChartTunesItsApplicationsAndEachMayDiffer() throws IOException {
		Path umbrella = this.helm.directory.resolve("umbrella");
		FileSystemUtils.copyRecursively(CHART, umbrella.resolve("charts/leader-elected-app"));
		Files.writeString(umbrella.resolve("Chart.yaml"),
				"{apiVersion: v2, name: umbrella, version: 1.0.0, dependencies: [{name: leader-elected-app, version: '*', alias: orders}, {name: leader-elected-app, version: '*', alias: billing}]}");
		Map<String, JsonNode> objects = this.helm.render(umbrella, "shop", """
				global: {leaderElection: {leaseDuration: 60, fastFailover: true, onLost: rejoin}}
				orders: {%1$s}
				billing: {%1$s, leaderElection: {leaseDuration: 20, fastFailover: false}}
				""".formatted(IMAGE));
		assertThat(env(objects.get("Deployment/shop-orders"))).containsEntry("LEADERELECTION_LEASEDURATION", "60000ms")
			.containsEntry("LEADERELECTION_LEASENAME", "shop-orders");
		assertThat(env(objects.get("Deployment/shop-billing"))).containsEntry("LEADERELECTION_LEASEDURATION", "20000ms")
			.containsEntry("LEADERELECTION_FASTFAILOVER", "false")
			.containsEntry("LEADERELECTION_ONLOST", "rejoin");
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', quoteCharacter = '`',
			textBlock = """
					replicas: 3 | replicas
					leaderElection: {leaseDuraton: 20} | leaseDuraton
					global: {leaderElection: {onLost: retry}} | onLost
					global: {leaderElection: {id: shared}} | one leader between them
					leaderElection: {id: Not_A_Name} | id
					leaderElection: {leaseDuration: soon} | not a duration
					leaderElection: {leaseDuration: 15000} | A bare number is seconds
					leaderElection: {leaseDuration: 15.5} | whole seconds
					leaderElection: {leaseDuration: 10, renewDeadline: 10} | must be less than leaseDuration
					leaderElection: {retryPeriod: 9s, renewDeadline: 10} | 1.2 times
					leaderElection: {enabled: false} | allowMultipleLeaders
					{replicaCount: 1, leaderElection: {enabled: false, leaderService: {enabled: true}}} | no pod would get the label
					{leaderElection: {followersReady: false}, strategy: {type: RollingUpdate}} | never replace the leader
					{leaderElection: {followersReady: false}, strategy: {rollingUpdate: {maxUnavailable: 1}}} | never replace the leader
					leaderElection: {shards: 1025} | shards
					leaderElection: {shards: "1025"} | from 0 to 1024
					leaderElection: {shards: "010"} | shards
					leaderElection: {enabled: "false"} | allowMultipleLeaders
					leaderElection: {namespace: Prod} | not a namespace's name
					probes: {scheme: tls} | Use HTTP or HTTPS
					prometheusRule: {enabled: true, alerts: {NoLeeder: {for: 1m}}} | has no alert
					prometheusRule: {enabled: true, alerts: {NoLeader: {threshold: 1}}} | has no threshold
					rbac: {create: "no"} | create
					containerPort: "65536" | containerPort
					enabled: "false" | want boolean
					leaderElection: {shards: 4, followersReady: false} | followers own shards too
					terminationGracePeriodSeconds: 19 | at least 20
					managementPort: 8080 | expose Actuator
					podDisruptionBudget: {maxUnavailable: 0} | maxUnavailable
					serviceAccount: {create: false} | serviceAccount.name is required
					podLabels: {leaderelection.io/leader: "true"} | must not set
					env: [{name: LEADER_ELECTION_LEASE_NAME, value: other}] | must not set
					env: [{name: server.port, value: 80}] | must not set
					env: [{name: LEADERELECTION_SHARDS, value: 4}] | must not set
					leader-election: {lease-duration: 20} | not allowed
					containerPort: null | containerPort
					service: {port: null} | port
					rbac: null | missing property 'rbac'
					image: {tag: 1.10} | Put it in quotes
					image: {tag: 1.4.0+build} | A tag has only
					image: {tag: ""} | image.tag is required
					""")
	void whatCannotWorkIsRefusedWithTheReason(String values, String reason) {
		assertThat(this.helm.refusal(CHART, IMAGE, values)).contains(reason);
	}

	private Map<String, JsonNode> render(String release, String values) {
		return this.helm.render(CHART, release, IMAGE, values);
	}

	private static List<String> rules(Map<String, JsonNode> objects) {
		return objects.get("Role/shop")
			.path("rules")
			.valueStream()
			.map((rule) -> (rule.path("resources") + " " + rule.path("resourceNames") + " " + rule.path("verbs"))
				.replace("\"", ""))
			.toList();
	}

}
