package io.leaderelection.compatibility;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.apps.DeploymentSpec;
import io.leaderelection.chart.Helm;
import io.leaderelection.chart.Installation;
import io.leaderelection.harness.Arena;
import io.leaderelection.harness.Child;
import io.leaderelection.harness.Project;
import io.leaderelection.harness.Waits;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.util.FileSystemUtils;

import static org.assertj.core.api.Assertions.assertThat;

@Tag("slow")
class ChartValuesIT {

	private static final YAMLMapper YAML = new YAMLMapper();

	private static final JsonNode REQUIRED = parse("image: {repository: example.com/app, tag: '1'}");

	/** The release passed these even if nobody had set them. The upgrade page says so. */
	private static final Predicate<String> ONLY_IF_SET = Pattern
		.compile("LEADERELECTION_(LEASEDURATION|RENEWDEADLINE|RETRYPERIOD|DRAINTIMEOUT|ONLOST|FOLLOWERSREADY)")
		.asPredicate();

	private static final Path RESOURCES = Project.TARGET.resolve("test-classes/released");

	@Test
	void theDefaultsAreTheSame() {
		assertThat(Facts.of("", read(Helm.CHART.resolve("values.yaml"))))
			.containsAll(Facts.of("", read(released().resolve("values.yaml"))).toList());
	}

	// A release whose names or selectors change cannot be upgraded in place.
	@Test
	void namesSelectorsAndTheElectionsSettingsAreTheSame() {
		assertThat(render(Helm.CHART, REQUIRED)).containsAll(render(released(), REQUIRED).stream()
			.filter((fact) -> fact.matches(".*(/metadata/name=|/env\\[LEADERELECTION|/spec/ports).*"))
			.filter(ONLY_IF_SET.negate())
			.toList());
		assertThat(selectors(Helm.CHART)).isNotEmpty().isEqualTo(selectors(released()));
	}

	@Test
	void everyValueStillHasItsEffect() {
		JsonNode values = everyValue();
		JsonNode schema = Waits
			.get(() -> new ObjectMapper().readTree(released().resolve("values.schema.json").toFile()));
		assertThat(keys("", schema, schema).filter((key) -> !key.matches("/global.*|/leader-election")))
			.as("the keys of the released schema")
			.hasSizeGreaterThan(50)
			.allMatch((key) -> !values.at(key).isMissingNode(), "is set in released/values-" + Version.LAST + ".yaml");
		assertSameEffect(values);
	}

	@Test
	void globalValuesStillHaveTheirEffect() {
		ObjectNode values = REQUIRED.deepCopy();
		values.putObject("global").set("leaderElection", everyValue().withObject("leaderElection").without("id"));
		assertSameEffect(values);
	}

	@ParameterizedTest
	@ValueSource(strings = { "leaderElection: {enabled: false, allowMultipleLeaders: true}",
			"leaderElection: {followersReady: false, onLost: fail-liveness, leaseDuration: 20}",
			"{nameOverride: other, replicaCount: 4, strategy: {type: Recreate}, service: {type: LoadBalancer}}",
			"{rbac: {create: false}, serviceAccount: {create: false, name: own}, podDisruptionBudget: {enabled: false}}" })
	void valuesThatExcludeOthersStillHaveTheirEffect(String text) {
		ObjectNode values = REQUIRED.deepCopy();
		values.setAll((ObjectNode) parse(text));
		assertSameEffect(values);
	}

	@Test
	void theLibrarysIncludesStillRenderWhatTheyDid() {
		Path before = libraryUser(released());
		Path after = libraryUser(Helm.CHART);
		ObjectNode values = (ObjectNode) read(RESOURCES.resolve("library-description.yaml"));
		values.set("leaderElection", everyValue().get("leaderElection"));
		Set<String> released = render(before, values);
		assertThat(released).contains("Role orders-role/kind=\"Role\"",
				"Service orders-leader/spec/ports[web]/port=8000");
		assertThat(render(after, values)).containsAll(released);
		assertThat(render(after, parse("{}")))
			.containsAll(render(before, parse("{}")).stream().filter(ONLY_IF_SET.negate()).toList());
	}

	// With --reuse-values, every default that the new chart adds is missing.
	@Test
	void aReleaseIsUpgradedInPlaceWithItsOldValues() {
		try (Arena arena = new Arena()) {
			Installation shop = new Installation(arena.namespace);
			shop.upgrade(released(), "leaderElection: {leaderService: {enabled: true}}");
			DeploymentSpec before = shop.deployment().require().getSpec();
			assertThat(shop.upgrade(Helm.CHART, "", "--reuse-values")).contains("REVISION: 2");
			DeploymentSpec after = shop.deployment().require().getSpec();
			variables(before).removeIf((variable) -> ONLY_IF_SET.test(variable.getName()));
			assertThat(variables(after)).containsAll(variables(before));
			Stream.of(before, after).forEach((spec) -> variables(spec).clear());
			assertThat(after).isEqualTo(before);
		}
	}

	private static List<EnvVar> variables(DeploymentSpec spec) {
		return spec.getTemplate().getSpec().getContainers().get(0).getEnv();
	}

	private static Path released() {
		return Build.of(Version.LAST).chart();
	}

	private static ObjectNode everyValue() {
		ObjectNode values = YAML.createObjectNode();
		Stream.of(Version.values())
			.forEach((each) -> Waits.run(() -> YAML.readerForUpdating(values)
				.readValue(RESOURCES.resolve("values-" + each + ".yaml").toFile())));
		return values;
	}

	/** A user's chart, with the library that is inside an application chart. */
	private static Path libraryUser(Path applicationChart) {
		Path chart = Project.newDirectory("library-user");
		Waits.run(() -> FileSystemUtils.copyRecursively(RESOURCES.resolve("library-user"), chart));
		Waits.run(() -> FileSystemUtils.copyRecursively(applicationChart.resolve("charts"), chart.resolve("charts")));
		return chart;
	}

	/** What the values added to the released chart's output, or took from it. */
	private static void assertSameEffect(JsonNode values) {
		Set<String> plain = render(released(), REQUIRED);
		Set<String> changed = render(released(), values);
		assertThat(changed).isNotEqualTo(plain);
		if (values.findValue("leaderElection") == null) {
			Stream.of(plain, changed).forEach((facts) -> facts.removeIf(ONLY_IF_SET));
		}
		assertThat(render(Helm.CHART, values))
			.containsAll(changed.stream().filter((fact) -> !plain.contains(fact)).toList())
			.noneMatch((fact) -> plain.contains(fact) && !changed.contains(fact));
	}

	private static List<String> selectors(Path chart) {
		return render(chart, REQUIRED).stream().filter((fact) -> fact.contains("/spec/selector/")).toList();
	}

	private static Stream<String> keys(String path, JsonNode node, JsonNode schema) {
		JsonNode resolved = node.has("$ref") ? schema.at(node.path("$ref").asText().substring(1)) : node;
		return !resolved.has("properties") ? Stream.of(path)
				: resolved.path("properties")
					.propertyStream()
					.flatMap((key) -> keys(path + "/" + key.getKey(), key.getValue(), schema));
	}

	private static Set<String> render(Path chart, JsonNode values) {
		String manifests = Child.run(new Helm().template(chart, "shop", values.toString()));
		return Waits.get(() -> YAML.readerFor(JsonNode.class).<JsonNode>readValues(manifests).readAll())
			.stream()
			.flatMap((object) -> Facts.of(object.path("kind").asText() + " " + object.at("/metadata/name").asText(),
					object))
			// An alert keeps its name, but its query and its words may improve.
			.filter((fact) -> !fact.matches("PrometheusRule .*/rules\\[]/(?!alert=).*"))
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
