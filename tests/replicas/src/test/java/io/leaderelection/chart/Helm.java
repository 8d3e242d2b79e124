package io.leaderelection.chart;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.leaderelection.harness.Child;
import io.leaderelection.harness.Project;
import io.leaderelection.harness.Waits;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Runs Helm with no cluster, no repository, and none of the user's own settings.
 */
public final class Helm {

	public static final Path CHART = Project.ROOT.resolve("charts/leader-elected-app");

	public static final String IMAGE = "image: {repository: example.com/app, tag: '1'}";

	final Path directory;

	public Helm() {
		Project.require(Project.isOnPath("helm"), "This needs helm. Run cluster/install and add .tools/bin to PATH.");
		this.directory = Project.newDirectory("helm");
	}

	String run(String... arguments) {
		return Child.run(command(Stream.of(arguments)));
	}

	/** The application chart's objects for the release "shop", by kind and name. */
	Map<String, JsonNode> render(String values) {
		return render(CHART, "shop", IMAGE, values);
	}

	Map<String, JsonNode> render(Path chart, String release, String... values) {
		return parse(Child.run(template(chart, release, values)));
	}

	/** Why the chart does not render. */
	String refusal(Path chart, String... values) {
		try (Child helm = new Child(template(chart, "shop", values))) {
			assertThat(helm.awaitExit()).as(helm::output).isEqualTo(1);
			return helm.output();
		}
	}

	public String[] template(Path chart, String release, String... values) {
		return command(Stream.concat(Stream.of("template", release, chart.toString()),
				Stream.of(values).map((text) -> "--values=" + file(text))));
	}

	private String[] command(Stream<String> arguments) {
		return Stream.concat(Stream.of("helm", "--kubeconfig=" + file(""), "--repository-config=" + file("{}"),
				"--repository-cache=" + this.directory), arguments)
			.toArray(String[]::new);
	}

	public Path file(String content) {
		return Waits.get(() -> Files.writeString(Files.createTempFile(this.directory, "", ".yaml"), content));
	}

	static Map<String, JsonNode> parse(String manifests) {
		List<JsonNode> objects = Waits
			.get(() -> new YAMLMapper().readerFor(JsonNode.class).<JsonNode>readValues(manifests).readAll());
		return objects.stream()
			.collect(Collectors.toMap(
					(object) -> object.path("kind").asText() + "/" + object.at("/metadata/name").asText(),
					(object) -> object));
	}

	static JsonNode yaml(String text) {
		return Waits.get(() -> new YAMLMapper().readTree(text));
	}

	/** A file of {@code manifests}, with its placeholders filled in. */
	static String manifest(String name, String namespace, String application) {
		return Waits.get(() -> Files.readString(Project.ROOT.resolve("manifests").resolve(name)))
			.replace("my-namespace", namespace)
			.replace("my-app", application);
	}

	static Map<String, String> env(JsonNode deployment) {
		return deployment.findValue("env")
			.valueStream()
			.filter((variable) -> variable.has("value"))
			.collect(Collectors.toMap((variable) -> variable.path("name").asText(),
					(variable) -> variable.path("value").textValue()));
	}

}
