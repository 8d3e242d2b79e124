package io.leaderelection.compatibility;

import java.io.InputStream;
import java.lang.reflect.Modifier;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarFile;
import java.util.stream.Stream;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.context.annotation.ImportCandidates;

import static org.assertj.core.api.Assertions.assertThat;

@Tag("slow")
class PropertiesIT {

	@Test
	void everyReleasedPropertyKeepsItsTypeValuesAndDefault() throws Exception {
		List<String> changed = properties(Build.of(Version.LAST));
		changed.removeAll(properties(Build.current()));
		changed.removeIf((fact) -> UpgradePage.hasStepFor(fact.split(" ")[0].replace("leader-election.", "")));
		assertThat(changed).as("what has changed, with no step on the upgrade page").isEmpty();
	}

	// Users name them in "exclude", where Boot refuses a class that is not on this list.
	@Test
	void everyReleasedAutoConfigurationKeepsItsName() throws Exception {
		assertThat(publicAutoConfigurations(Build.current()))
			.containsAll(publicAutoConfigurations(Build.of(Version.LAST)));
	}

	private static List<String> publicAutoConfigurations(Build build) throws Exception {
		List<String> names = new ArrayList<>();
		try (URLClassLoader loader = build.newClassLoader()) {
			for (String name : ImportCandidates.load(AutoConfiguration.class, loader)) {
				if (name.startsWith("io.leaderelection.") && Modifier.isPublic(loader.loadClass(name).getModifiers())) {
					names.add(name);
				}
			}
		}
		assertThat(names).contains("io.leaderelection.autoconfigure.LeaderElectionAutoConfiguration");
		return names;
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
