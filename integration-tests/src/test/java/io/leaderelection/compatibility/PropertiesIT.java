package io.leaderelection.compatibility;

import java.io.InputStream;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarFile;
import java.util.stream.Stream;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

class PropertiesIT {

	@Test
	void everyReleasedPropertyKeepsItsTypeValuesAndDefault() throws Exception {
		assertThat(properties(Build.current())).containsAll(properties(Build.released()));
	}

	private static List<String> properties(Build build) throws Exception {
		List<String> facts = new ArrayList<>();
		try (JarFile jar = new JarFile(build.jar().toFile());
				InputStream metadata = jar.getInputStream(jar.getEntry("META-INF/spring-configuration-metadata.json"));
				URLClassLoader loader = build.newClassLoader()) {
			for (JsonNode property : new ObjectMapper().readTree(metadata).path("properties")) {
				String name = property.path("name").asText();
				facts.add(name + " defaults to " + property.get("defaultValue"));
				Class<?> type = loader.loadClass(property.path("type").asText().replaceAll("<.*", ""));
				// An enum's class is internal. Only its constants are promised.
				Stream.of(type.isEnum() ? type.getEnumConstants() : new Object[] { type.getName() })
					.forEach((accepted) -> facts.add(name + " accepts " + accepted));
			}
		}
		assertThat(facts).contains("leader-election.on-lost accepts REJOIN");
		return facts;
	}

}
