package io.leaderelection.compatibility;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.fabric8.kubernetes.api.model.apps.DeploymentSpec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import io.leaderelection.chart.Installation;
import io.leaderelection.harness.Arena;
import io.leaderelection.harness.Child;
import io.leaderelection.harness.Project;
import io.leaderelection.harness.Waits;

import static org.assertj.core.api.Assertions.assertThat;

class ChartValuesIT {

	private static final YAMLMapper YAML = new YAMLMapper();

	private static final JsonNode REQUIRED = parse("image: {repository: example.com/app, tag: '1'}");

	private static final JsonNode EVERY_VALUE = read(Project.TARGET.resolve("test-classes/released-values.yaml"));

	@Test
	void theDefaultsAreTheSame() {
		assertThat(Facts.of("", read(Build.current().chart().resolve("values.yaml"))))
			.containsAll(Facts.of("", read(Build.released().chart().resolve("values.yaml"))).toList());
	}

	// A release whose names or selectors change cannot be upgraded in place.
	@Test
	void namesSelectorsAndTheElectionsSettingsAreTheSame() {
		assertThat(render(Build.current(), REQUIRED)).containsAll(render(Build.released(), REQUIRED).stream()
			.filter((fact) -> fact.matches(".*(/metadata/name=|/env\\[LEADERELECTION|/spec/ports).*"))
			.toList());
		assertThat(selectors(Build.current())).isNotEmpty().isEqualTo(selectors(Build.released()));
	}

	@Test
	void everyValueStillHasItsEffect() {
		JsonNode schema = Waits
			.get(() -> new ObjectMapper().readTree(Build.released().chart().resolve("values.schema.json").toFile()));
		assertThat(keys("", schema, schema).filter((key) -> !key.startsWith("/global")))
			.as("the keys of the released schema")
			.hasSizeGreaterThan(50)
			.allMatch((key) -> !EVERY_VALUE.at(key).isMissingNode(), "is set in released-values.yaml");
		assertSameEffect(EVERY_VALUE);
	}

	@Test
	void globalValuesStillHaveTheirEffect() {
		ObjectNode values = REQUIRED.deepCopy();
		ObjectNode election = EVERY_VALUE.path("leaderElection").deepCopy();
		values.putObject("global").set("leaderElection", election.without("id"));
		assertSameEffect(values);
	}

	@ParameterizedTest
	@ValueSource(strings = { "leaderElection: {enabled: false, allowMultipleLeaders: true}",
			"leaderElection: {followersReady: false, onLost: fail-liveness, leaseDuration: 20}",
			"{nameOverride: other, strategy: {type: Recreate}, service: {type: LoadBalancer}}",
			"{rbac: {create: false}, serviceAccount: {create: false, name: own}, podDisruptionBudget: {enabled: false}}" })
	void valuesThatExcludeOthersStillHaveTheirEffect(String text) {
		ObjectNode values = REQUIRED.deepCopy();
		assertSameEffect(values.setAll((ObjectNode) parse(text)));
	}

	// With --reuse-values, every default that the new chart adds is missing.
	@Test
	void aReleaseIsUpgradedInPlaceWithItsOldValues() {
		try (Arena arena = new Arena()) {
			Installation shop = new Installation(arena.namespace);
			shop.upgrade(Build.released().chart(), "leaderElection: {leaderService: {enabled: true}}");
			DeploymentSpec before = shop.deployment().require().getSpec();
			shop.upgrade(Build.current().chart(), "", "--reuse-values");
			DeploymentSpec after = shop.deployment().require().getSpec();
			assertThat(after).isNotEqualTo(before);
			Stream.of(before, after)
				.forEach((spec) -> spec.getTemplate()
					.getSpec()
					.getContainers()
					.get(0)
					.getEnv()
					.removeIf((variable) -> variable.getName().equals("LEADERELECTION_NAMESPACE")));
			assertThat(after).isEqualTo(before);
		}
	}

	/** What the values added to the released chart's output, or took from it. */
	private static void assertSameEffect(JsonNode values) {
		Set<String> plain = render(Build.released(), REQUIRED);
		Set<String> changed = render(Build.released(), values);
		assertThat(changed).isNotEqualTo(plain);
		assertThat(render(Build.current(), values))
			.containsAll(changed.stream().filter((fact) -> !plain.contains(fact)).toList())
			.noneMatch((fact) -> plain.contains(fact) && !changed.contains(fact));
	}

	private static List<String> selectors(Build build) {
		return render(build, REQUIRED).stream().filter((fact) -> fact.contains("/spec/selector/")).toList();
	}

	private static Stream<String> keys(String path, JsonNode node, JsonNode schema) {
		JsonNode resolved = node.has("$ref") ? schema.at(node.path("$ref").asText().substring(1)) : node;
		return !resolved.has("properties") ? Stream.of(path)
				: resolved.path("properties")
					.propertyStream()
					.flatMap((key) -> keys(path + "/" + key.getKey(), key.getValue(), schema));
	}

	private static Set<String> render(Build build, JsonNode values) {
		Project.require(Project.isOnPath("helm"), "This needs helm. Run cluster/install and add .tools/bin to PATH.");
		Path directory = Project.newDirectory("values");
		Path file = Waits.get(() -> Files.writeString(directory.resolve("values.json"), values.toString()));
		Path noCluster = Waits.get(() -> Files.createTempFile(directory, "kubeconfig", ""));
		String manifests = Child.run("helm", "template", "shop", build.chart().toString(), "--kubeconfig=" + noCluster,
				"--values=" + file);
		return Waits.get(() -> YAML.readerFor(JsonNode.class).<JsonNode>readValues(manifests).readAll())
			.stream()
			.flatMap((object) -> Facts.of(object.path("kind").asText() + " " + object.at("/metadata/name").asText(),
					object))
			.map((fact) -> fact.replace("_NAMESPACE]/valueFrom/fieldRef/fieldPath=\"metadata.namespace\"",
					"_NAMESPACE]/value=\"default\""))
			// An account with no namespace is one of the binding's own.
			.filter((fact) -> !fact.matches("RoleBinding .*/subjects.*/namespace=\"default\""))
			.filter((fact) -> !fact.contains("/helm.sh/chart="))
			.collect(Collectors.toCollection(TreeSet::new));
	}

	private static JsonNode read(Path file) {
		return parse(Waits.get(() -> Files.readString(file)));
	}

	private static JsonNode parse(String yaml) {
		return Waits.get(() -> YAML.readTree(yaml));
	}

}
