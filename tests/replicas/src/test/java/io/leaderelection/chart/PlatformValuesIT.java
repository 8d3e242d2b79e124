package io.leaderelection.chart;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

import com.fasterxml.jackson.databind.JsonNode;
import io.leaderelection.harness.Child;
import io.leaderelection.harness.Project;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.util.FileSystemUtils;

import static io.leaderelection.chart.Helm.CHART;
import static io.leaderelection.chart.Helm.IMAGE;
import static io.leaderelection.chart.Helm.env;
import static io.leaderelection.chart.Helm.yaml;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * The values that fit the chart into a platform: scaling, more containers and objects,
 * and monitoring.
 */
class PlatformValuesIT {

	static final Path VALUES = Project.TARGET.resolve("test-classes/platform-values.yaml");

	private static Helm helm;

	private static Map<String, JsonNode> objects;

	private static JsonNode pod;

	@BeforeAll
	static void render() throws IOException {
		helm = new Helm();
		objects = helm.render(CHART, "shop", Files.readString(VALUES), """
				serviceMonitor: {enabled: true, interval: 30, labels: {release: prometheus}}
				prometheusRule: {enabled: true, labels: {release: prometheus}}
				flowSchema: {create: true}
				admissionPolicy: {create: true}
				""");
		pod = objects.get("Deployment/shop").at("/spec/template/spec");
	}

	@Test
	void theAutoscalerHasItsRangeAndTargets() {
		assertThat(objects.get("HorizontalPodAutoscaler/shop").get("spec")).isEqualTo(yaml("""
				scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: shop}
				minReplicas: 1
				maxReplicas: 7
				metrics:
				  - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80}}}
				  - {type: Resource, resource: {name: memory, target: {type: Utilization, averageUtilization: 70}}}
				behavior: {scaleDown: {stabilizationWindowSeconds: 600}}
				"""));
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			{replicaCount: 1, autoscaling: {enabled: true, minReplicas: 1, maxReplicas: 2}} | true
			{replicaCount: 3, autoscaling: {enabled: true, minReplicas: 1, maxReplicas: 1}} | false
			{replicaCount: 1, autoscaling: {enabled: false, maxReplicas: 9}} | false
			replicaCount: null | true
			replicaCount: "" | true
			""")
	void whatGuardsSeveralReplicasFollowsTheMostThatMayRun(String values, boolean several) {
		Map<String, JsonNode> rendered = helm.render(values);
		assertThat(rendered.containsKey("PodDisruptionBudget/shop")).isEqualTo(several);
		assertThat(rendered.get("Deployment/shop").findValue("podAntiAffinity") != null).isEqualTo(several);
		try (Child off = new Child(helm.template(CHART, "shop", IMAGE, values, "leaderElection: {enabled: false}"))) {
			assertThat(off.awaitExit()).isEqualTo(several ? 1 : 0);
			assertThat(off.output().contains("every replica leads")).isEqualTo(several);
		}
	}

	@Test
	void textStaysText() {
		assertThat(pod.at("/containers/0/command")).isEqualTo(yaml("[java, -jar, /app.jar]"));
		assertThat(pod.at("/containers/0/args")).map(JsonNode::textValue)
			.containsExactly("--greeting=a: {{ b }} # <c>\n- é", "10000000", "true", "");
		assertThat(env(pod.at("/containers/0"))).containsEntry("TEMPLATE", "{{ .Release.Name }}");
		assertThat(env(pod.at("/containers/1"))).isEqualTo(Map.of("FORMAT", "{{ .line }}", "PORT", "5140"));
		assertThat(pod.at("/initContainers/0/args")).map(JsonNode::textValue).containsExactly("--to", "20260101");
		assertThat(objects.get("ConfigMap/texts").get("data"))
			.isEqualTo(yaml("{name: \"{{ $labels.name }}\\n---\\nno: 1.10\\n\", 'on': 'yes', empty: <no value>}"));
	}

	@Test
	void namesOfOtherObjectsAndObjectsWrittenAsStringsAreTemplates() {
		assertThat(pod.findValues("configMapRef")).hasSize(2).containsOnly(yaml("name: shop-settings"));
		assertThat(pod.findValue("secretKeyRef").path("name").asText()).isEqualTo("shop-keys");
		assertThat(pod.findValue("secretName").asText()).isEqualTo("shop-keys");
		assertThat(pod.get("imagePullSecrets")).isEqualTo(yaml("[{name: shop-registry}]"));
		assertThat(objects).containsKeys("ConfigMap/shop-settings", "Ingress/shop");
	}

	@Test
	void aParentChartCanNameItsConfigMapAndLeaveReplicasAndUserToThePlatform() throws IOException {
		Path parent = helm.directory.resolve("parent");
		FileSystemUtils.copyRecursively(CHART, parent.resolve("charts/leader-elected-app"));
		Files.writeString(parent.resolve("Chart.yaml"),
				"{apiVersion: v2, name: parent, version: 1.0.0, dependencies: [{name: leader-elected-app, version: '*', alias: orders}]}");
		Files.writeString(parent.resolve("values.yaml"), """
				orders:
				  %s
				  replicaCount: ""
				  podSecurityContext: {runAsUser: "", runAsGroup: ""}
				  envFrom: [{configMapRef: {name: "{{ .Release.Name }}-settings"}}]
				""".formatted(IMAGE));
		JsonNode deployment = helm.render(parent, "shop").get("Deployment/shop-orders");
		assertThat(deployment.findValue("configMapRef")).isEqualTo(yaml("name: shop-settings"));
		assertThat(deployment.findValue("replicas")).isNull();
		assertThat(deployment.findValues("runAsUser")).isEmpty();
	}

	@ParameterizedTest
	@ValueSource(strings = { "''", "null" })
	void theValuesForOpenShiftFixNoUserAndKeepTheRest(String none) {
		assertThat(helm.render("podSecurityContext: {runAsUser: %1$s, runAsGroup: %1$s, fsGroup: 0}".formatted(none))
			.get("Deployment/shop")
			.at("/spec/template/spec/securityContext"))
			.isEqualTo(yaml("{runAsNonRoot: true, fsGroup: 0, seccompProfile: {type: RuntimeDefault}}"));
	}

	@Test
	void commonLabelsAreOnEverythingAndInNoSelector() {
		JsonNode template = objects.get("Deployment/shop").at("/spec/template");
		assertThat(objects.values()).hasSize(17)
			.allMatch((object) -> "20260101".equals(object.at("/metadata/labels/cost-centre").textValue()))
			.noneMatch((object) -> object.findValues("selector").toString().contains("cost-centre"));
		assertThat(template.at("/metadata/labels/audited").textValue()).isEqualTo("true");
		assertThat(template.at("/metadata/labels/team").textValue()).isEqualTo("checkout");
		assertThat(objects.get("ConfigMap/texts").at("/metadata/labels/team").textValue()).isEqualTo("support");
	}

	@Test
	void onlyPortsWithAServicePortAreInTheServices() {
		assertThat(pod.at("/containers/0/ports").findValuesAsText("name")).containsExactly("http", "management", "grpc",
				"gossip");
		assertThat(objects.get("Service/shop").at("/spec/ports"))
			.isEqualTo(objects.get("Service/shop-leader").at("/spec/ports"))
			.isEqualTo(yaml("[{name: http, port: 80, targetPort: http}, {name: grpc, port: 90, targetPort: grpc}]"));
	}

	@ParameterizedTest
	@CsvSource({ "'', example.com/app@", "v2, example.com/app:v2@" })
	void aDigestPinsTheImage(String tag, String start) {
		String digest = "sha256:" + "0f".repeat(32);
		assertThat(helm.render("image: {tag: '%s', digest: '%s'}".formatted(tag, digest))
			.get("Deployment/shop")
			.findValue("image")
			.asText()).isEqualTo(start + digest);
	}

	@Test
	void theServiceMonitorSelectsOneHeadlessServiceForActuator() {
		JsonNode monitor = objects.get("ServiceMonitor/shop");
		assertThat(monitor.at("/metadata/labels/release").asText()).isEqualTo("prometheus");
		assertThat(monitor.at("/spec/endpoints"))
			.isEqualTo(yaml("[{port: management, path: /actuator/prometheus, interval: 30000ms}]"));
		assertThat(objects.values())
			.filteredOn((object) -> object.at("/metadata/labels")
				.properties()
				.containsAll(monitor.at("/spec/selector/matchLabels").properties()))
			.singleElement()
			.satisfies((service) -> {
				assertThat(service.at("/spec/clusterIP").asText()).isEqualTo("None");
				assertThat(service.at("/spec/ports"))
					.isEqualTo(yaml("[{name: management, port: 8081, targetPort: management}]"));
			});
	}

	@Test
	void theAlertsAreThoseOfTheManifestsForThisLeaseAlone() {
		Path source = Project.ROOT.resolve("manifests/alerts.yaml");
		assertThat(CHART.resolve("alerts.yaml")).hasSameTextualContentAs(source);
		String rules = objects.get("PrometheusRule/shop").get("spec").toString();
		String lease = "lease=\\\"default/shop\\\"";
		assertThat(rules).doesNotContainPattern("leader_election_\\w++(?!\\{lease=)");
		assertThat(yaml(rules.replace("{" + lease + "}", "").replace(lease + ",", "")))
			.isEqualTo(yaml(Helm.manifest("alerts.yaml", "default", "shop")
				.replace("{lease=\"default/shop\"}", "")
				.replaceAll("'\\{\\{ reReplaceAll .*}}'", "default")));
		Project.require(Project.isOnPath("promtool"), "The alert rules need promtool on PATH: see cluster/install");
		assertThat(Child.run("promtool", "check", "rules", helm.file(rules).toString())).contains("SUCCESS");
	}

	@Test
	void theAdmissionPolicyIsTheOneInTheManifests() {
		assertThat(Helm.parse(Helm.manifest("admission-policy.yaml", "default", "shop"))).hasSize(2)
			.allSatisfy((key, expected) -> assertThat(objects.get(key).get("spec")).isEqualTo(expected.get("spec")));
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
			autoscaling: {enabled: true, minReplicas: 6} | at least autoscaling.minReplicas
			autoscaling: {enabled: true, maxReplicas: null} | must be set
			image: {digest: 4f1c} | digest
			args: [--version, 1.10] | Put it in quotes
			args: [--greeting: hello] | Put it in quotes
			args: [--leader-election.enabled=false] | must not set leader-election.enabled
			command: [java, -Dserver.port=80] | must not set server.port
			commonLabels: {version: 1.10} | Put it in quotes
			commonLabels: {app.kubernetes.io/name: other} | must not set
			commonLabels: {leaderelection.io/leader: "true"} | must not set
			extraPorts: [{name: admin, containerPort: 8081, servicePort: 81}] | container port 8081/TCP
			extraPorts: [{name: http, containerPort: 9090}] | port name http
			extraPorts: [{name: grpc, containerPort: 9090, servicePort: 80}] | Service port 80/TCP
			sidecars: [{name: app, image: other}] | container name app
			extraObjects: [{kind: ConfigMap}] | extraObjects[0] needs apiVersion
			extraObjects: ["a: b: c"] | mapping values are not allowed
			extraObjects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: "{{ .Release.Name }}"}}] | as a string
			serviceMonitor: {enabled: true, interval: often} | serviceMonitor.interval
			""")
	void whatCannotWorkIsRefusedWithTheReason(String values, String reason) {
		assertThat(helm.refusal(CHART, IMAGE, values)).contains(reason);
	}

}
