package io.leaderelection;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.leaderelection.election.config.LeaderElectionProperties;
import org.junit.jupiter.api.Test;

import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;

import static org.assertj.core.api.Assertions.assertThat;

class ConfigurationPageTests {

	@Test
	void thePageListsEveryPropertyWithItsDefault() throws IOException {
		String table = Files.readString(Path.of("../docs/configuration.md")).split("\n## ")[1];
		Map<String, String> onPage = Pattern.compile("(?m)^\\| `(.+?)` \\| (?:`(.+?)` )?\\|")
			.matcher(table)
			.results()
			.collect(Collectors.toMap((row) -> "leader-election." + row.group(1),
					(row) -> Objects.requireNonNullElse(row.group(2), "")));
		assertThat(onPage).isNotEmpty().isEqualTo(defaultsInMetadata());
	}

	@Test
	void theListedDefaultsAreTheOnesThatApply() throws IOException {
		Map<String, String> listed = defaultsInMetadata();
		listed.values().removeIf(String::isEmpty);
		assertThat(bind(listed)).isEqualTo(bind(Map.of()));
	}

	private static LeaderElectionProperties bind(Map<String, String> values) {
		return new Binder(new MapConfigurationPropertySource(values)).bindOrCreate("leader-election",
				LeaderElectionProperties.class);
	}

	private static Map<String, String> defaultsInMetadata() throws IOException {
		Map<String, String> defaults = new TreeMap<>();
		for (JsonNode property : new ObjectMapper()
			.readTree(new File("target/classes/META-INF/spring-configuration-metadata.json"))
			.path("properties")) {
			assertThat(property.path("description").asText()).as("the description of %s", property).isNotBlank();
			defaults.put(property.path("name").asText(), property.path("defaultValue").asText());
		}
		defaults.keySet().removeIf((name) -> name.startsWith("management.endpoint."));
		return defaults;
	}

}
