package io.leaderelection.chart;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.leaderelection.harness.Project;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.util.FileSystemUtils;

import static io.leaderelection.chart.Helm.CHART;
import static io.leaderelection.chart.Helm.IMAGE;
import static io.leaderelection.chart.Helm.yaml;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Tools that fill in values, such as {@code --set-string}, quote numbers and flags.
 */
class QuotedValuesIT {

	private static final Path RELEASED = Project.TARGET.resolve("test-classes/released");

	private final Helm helm = new Helm();

	@ParameterizedTest
	@ValueSource(strings = { """
			autoscaling: {enabled: true, minReplicas: 3, maxReplicas: 9, targetCPUUtilizationPercentage: 0,
			  targetMemoryUtilizationPercentage: 70}
			leaderElection: {enabled: true, leaseDuration: 30, renewDeadline: 20, retryPeriod: 3, drainTimeout: 25,
			  followersReady: true, waitForApiServer: true, shards: 64, fastFailover: true, events: true,
			  leaderService: {enabled: true}, deletionCost: 20260101}
			containerPort: 9090
			managementPort: 65535
			extraPorts: [{name: grpc, containerPort: 7070, servicePort: 70}]
			service: {port: 8000}
			probes:
			  startup: {initialDelaySeconds: 0, periodSeconds: 12}
			  liveness: {timeoutSeconds: 23}
			  readiness: {failureThreshold: 34}
			preStopSeconds: 8
			terminationGracePeriodSeconds: 200
			strategy: {rollingUpdate: {maxUnavailable: 0, maxSurge: 3}}
			podDisruptionBudget: {enabled: true, maxUnavailable: 2}
			serviceAccount: {create: true}
			rbac: {create: true}
			flowSchema: {create: true}
			admissionPolicy: {create: true}
			serviceMonitor: {enabled: true, interval: 20}
			prometheusRule: {enabled: true}
			podSecurityContext: {runAsUser: 1000660000, fsGroup: 0, runAsNonRoot: true}
			securityContext: {readOnlyRootFilesystem: false}
			""", """
			replicaCount: 3
			autoscaling: {enabled: false}
			global: {leaderElection: {fastFailover: false, events: false}}
			leaderElection: {waitForApiServer: false, shards: 0, leaderService: {enabled: false}, deletionCost: 1}
			preStopSeconds: 0
			podDisruptionBudget: {enabled: false}
			serviceAccount: {create: false, name: own}
			flowSchema: {create: false}
			admissionPolicy: {create: false}
			serviceMonitor: {enabled: false}
			prometheusRule: {enabled: false}
			""", "{leaderElection: {followersReady: false, deletionCost: 0}, rbac: {create: false}}",
			"leaderElection: {enabled: false, allowMultipleLeaders: true}" })
	void theApplicationChartRendersTheSame(String values) {
		assertThat(this.helm.render(quoted(values))).isEqualTo(this.helm.render(values));
	}

	@Test
	void theLibraryRendersTheSame() throws IOException {
		Path chart = this.helm.directory.resolve("library-user");
		FileSystemUtils.copyRecursively(RELEASED.resolve("library-user"), chart);
		FileSystemUtils.copyRecursively(CHART.resolve("charts"), chart.resolve("charts"));
		String values = Files.readString(RELEASED.resolve("library-description.yaml"))
				+ "leaderElection: {shards: 64, events: false, leaderService: {enabled: true}}";
		assertThat(this.helm.render(chart, "shop", quoted(values))).isEqualTo(this.helm.render(chart, "shop", values));
	}

	@Test
	void textThatLooksLikeANumberOrAFlagStaysText() {
		Map<String, JsonNode> objects = this.helm.render(CHART, "shop", IMAGE, """
				serviceAccount: {name: "true"}
				podSecurityContext: {sysctls: [{name: net.ipv4.tcp_syncookies, value: "1"}]}
				""");
		JsonNode pod = objects.get("Deployment/shop").at("/spec/template/spec");
		assertThat(pod.path("serviceAccountName").textValue()).isEqualTo("true");
		assertThat(pod.at("/securityContext/sysctls/0/value").textValue()).isEqualTo("1");
	}

	@Test
	void theSchemaRefusesQuotesOnlyWhereHelmItselfWouldIgnoreThem() throws IOException {
		JsonNode schema = new ObjectMapper().readTree(CHART.resolve("values.schema.json").toFile());
		assertThat(needingNoQuotes("", schema)).containsExactly("/properties/enabled");
	}

	private static Stream<String> needingNoQuotes(String path, JsonNode node) {
		String type = node.path("type").isObject() ? "" : node.path("type").toString();
		return (type.matches(".*(integer|number|boolean).*") && !type.contains("string")) ? Stream.of(path)
				: node.propertyStream().flatMap((key) -> needingNoQuotes(path + "/" + key.getKey(), key.getValue()));
	}

	private static String quoted(String values) {
		String quoted = yaml(values).toString().replaceAll("\":(\\d+|true|false)", "\":\"$1\"");
		assertThat(yaml(quoted)).isNotEqualTo(yaml(values));
		return quoted;
	}

}
