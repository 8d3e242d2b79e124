package io.leaderelection.chart;

import java.io.IOException;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * What the manifests tell the starter.
 */
class PassedSettingsIT {

	private static final String EVERY_PROPERTY = """
			leaderElection: {enabled: true, candidate: true, id: a, namespace: b, identity: c, address: "http://$(POD_IP):1",
			  leaseDuration: 20, renewDeadline: 9, retryPeriod: 1, drainTimeout: 5, followersReady: true, waitForApiServer: false,
			  onLost: exit, fastFailover: true, shards: 0, storeErrorMessages: false, migrateFromConfigMap: false, role: d,
			  pod: {name: e, candidateLabel: g=h}, leaderService: {enabled: true, label: f}, deletionCost: 0,
			  forwarding: {enabled: false, wait: 0, maxBody: 2000000}}
			podLabels: {g: h}
			""";

	private final Helm helm = new Helm();

	@Test
	void everyPropertyHasAValueThatIsPassedOnEvenAtItsDefault() throws IOException {
		Map<String, String> variables = env(EVERY_PROPERTY);
		assertThat(properties(variables)).containsExactlyInAnyOrderElementsOf(documentedProperties());
		assertThat(variables).containsEntry("ELECTIONPOD_FIXED", "")
			.containsEntry("ELECTIONPOD_DEFAULTS", "")
			.containsEntry("LEADERELECTION_FORWARDING_MAXBODY", "2000000");
	}

	@Test
	void whatWasNotSetIsLeftOutOrMarkedAsTheChartsOwn() {
		Map<String, String> variables = env("leaderElection: {drainTimeout: null, leaderService: {enabled: true}}");
		assertThat(properties(variables)).containsExactlyInAnyOrder("enabled", "leasename", "fastfailover", "pod.label",
				"pod.deletioncost");
		assertThat(variables).containsEntry("ELECTIONPOD_FIXED", "enabled,lease-name,pod.label,namespace")
			.containsEntry("ELECTIONPOD_DEFAULTS", "pod.deletion-cost,fast-failover");
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', quoteCharacter = '`',
			textBlock = """
					{} | GRACESECONDS | 50
					leaderElection: {drainTimeout: 60} | GRACESECONDS | 100
					terminationGracePeriodSeconds: 70 | GRACESECONDS | 70
					preStopSeconds: 9 | PRESTOPSECONDS | 9
					replicaCount: 1 | NEEDSREADYFOLLOWERS | true
					strategy: {type: Recreate} | NEEDSREADYFOLLOWERS | true
					{strategy: {type: Recreate}, podDisruptionBudget: {enabled: false}} | NEEDSREADYFOLLOWERS | false
					leaderElection: {followersReady: false} | NEEDSREADYFOLLOWERS | false
					{} | ROLELACKS | shards,patch-pods
					leaderElection: {shards: 4, fastFailover: false, deletionCost: 1} | ROLELACKS | watch-pods
					{leaderElection: {fastFailover: false, pod: {candidateLabel: a = b}}, podLabels: {a: c}} | ROLELACKS | shards,patch-pods
					rbac: {create: false} | ROLELACKS | ``
					rbac: {extraRules: [{apiGroups: [""], resources: [pods], verbs: [patch]}]} | ROLELACKS | shards
					""")
	void thePodsShapeIsToldAsItIs(String values, String variable, String expected) {
		assertThat(env(values)).containsEntry("ELECTIONPOD_" + variable, expected);
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			leaderElection: {pod: {candidateLabel: active}} | Give a key and its value
			leaderElection: {pod: {candidateLabel: role=active}} | podLabels has no role
			{leaderElection: {enabled: false, pod: {candidateLabel: a=b}}, replicaCount: 1} | whatever its labels
			""")
	void aCandidateLabelThatCannotWorkIsRefused(String values, String reason) {
		assertThat(this.helm.refusal(Helm.CHART, Helm.IMAGE, values)).contains(reason);
	}

	@Test
	void theKustomizeBaseTellsTheSameAsTheChart() {
		JsonNode base = Helm.parse(Helm.manifest("leader-election.yaml", "default", "shop")).get("Deployment/shop");
		Map<String, String> chart = env("preStopSeconds: 0");
		Map<String, String> common = Helm.env(base);
		assertThat(common.remove("ELECTIONPOD_BASENAME")).isEqualTo(common.get("LEADERELECTION_LEASENAME"));
		assertThat(chart).containsAllEntriesOf(common);
		assertThat(chart.keySet()).filteredOn((name) -> !Helm.env(base).containsKey(name))
			.containsExactlyInAnyOrder("SERVER_PORT", "ELECTIONPOD_PRESTOPSECONDS");
		assertThat(Helm.env(base)).containsEntry("ELECTIONPOD_GRACESECONDS",
				base.findValue("terminationGracePeriodSeconds").asText());
	}

	@Test
	void aLeaseInAnotherNamespaceGetsARoleThere() {
		Map<String, JsonNode> objects = this.helm.render("leaderElection: {namespace: locks}");
		assertThat(objects.get("Role/shop").findValues("resources")).hasToString("[[\"pods\"]]");
		assertThat(objects.get("Role/default.shop").at("/metadata/namespace").asText()).isEqualTo("locks");
		assertThat(objects.get("RoleBinding/default.shop").at("/subjects/0"))
			.isEqualTo(Helm.yaml("{kind: ServiceAccount, name: shop, namespace: default}"));
	}

	private Map<String, String> env(String values) {
		return Helm.env(this.helm.render(values).get("Deployment/shop"));
	}

	private static Set<String> properties(Map<String, String> variables) {
		return variables.keySet()
			.stream()
			.filter((name) -> name.startsWith("LEADERELECTION_"))
			.map((name) -> name.substring(name.indexOf('_') + 1).replace('_', '.').toLowerCase(Locale.ROOT))
			.collect(Collectors.toSet());
	}

	private static Set<String> documentedProperties() throws IOException {
		Set<String> names = new HashSet<>();
		for (Resource metadata : new PathMatchingResourcePatternResolver()
			.getResources("classpath*:META-INF/spring-configuration-metadata.json")) {
			new ObjectMapper().readTree(metadata.getContentAsByteArray())
				.path("properties")
				.findValuesAsText("name")
				.stream()
				.filter((name) -> name.startsWith("leader-election."))
				.forEach((name) -> names.add(name.substring(name.indexOf('.') + 1).replace("-", "")));
		}
		return names;
	}

}
