package io.leaderelection.release;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.leaderelection.Leadership;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

import org.springframework.asm.ClassReader;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * What is inside the jar that users get.
 */
class PackagedJarIT {

	private static final String SHADED = "io/leaderelection/shaded/";

	/** The tag of a string in a class file's constant pool. */
	private static final int STRING = 8;

	private final JarFile jar;

	PackagedJarIT() throws Exception {
		this.jar = new JarFile(
				Path.of(Leadership.class.getProtectionDomain().getCodeSource().getLocation().toURI()).toFile());
	}

	@AfterEach
	void close() throws IOException {
		this.jar.close();
	}

	@Test
	void nothingInItHasANameThatAnotherLibraryLooksFor() {
		assertThat(files("(?!io/leaderelection/).*")).isNotEmpty()
			.allMatch((name) -> name.matches("META-INF/(MANIFEST.MF|NOTICE|[^/]*LICENSE[^/]*|[^/]*spring.*"
					+ "|services/io\\.leaderelection\\..*|maven/(shaded|io\\.leaderelection)/.*|sbom/leader-election.*)"));
	}

	@Test
	void theBillOfMaterialsListsWhatIsInside() throws IOException {
		List<String> inside = new ArrayList<>();
		for (String name : files("META-INF/maven/shaded/.*/pom.properties")) {
			Properties library = new Properties();
			library.load(this.jar.getInputStream(this.jar.getEntry(name)));
			inside.add("pkg:maven/%s/%s@%s".formatted(library.get("groupId"), library.get("artifactId"),
					library.get("version")));
		}
		assertThat(new ObjectMapper().readTree(read("META-INF/sbom/leader-election.cdx.json")).findValuesAsText("purl"))
			.isNotEmpty()
			.containsExactlyInAnyOrderElementsOf(inside);
	}

	@Test
	void itHasTheLicencesAndNotices() throws IOException {
		assertThat(read("META-INF/LICENSE.txt")).asString(StandardCharsets.UTF_8).contains("Apache License");
		assertThat(read("META-INF/NOTICE")).asString(StandardCharsets.UTF_8).contains("fabric8", "FastDoubleParser");
		assertThat(files("META-INF/.*-LICENSE")).contains("META-INF/FastDoubleParser-LICENSE");
	}

	/** Such a string was meant for the application's classes, and now misses them. */
	@Test
	void noStringOfOursWasRelocated() throws IOException {
		List<String> classes = files("(?!" + SHADED + ").*\\.class");
		assertThat(classes).isNotEmpty();
		for (String name : classes) {
			assertThat(strings(new ClassReader(read(name)))).as(name)
				.noneMatch((text) -> text.replace('.', '/').contains(SHADED));
		}
	}

	private static List<String> strings(ClassReader type) {
		List<String> strings = new ArrayList<>();
		char[] buffer = new char[type.getMaxStringLength()];
		for (int i = 1; i < type.getItemCount(); i++) {
			if (type.getItem(i) > 0 && type.readByte(type.getItem(i) - 1) == STRING) {
				strings.add((String) type.readConst(i, buffer));
			}
		}
		return strings;
	}

	private List<String> files(String pattern) {
		return this.jar.stream()
			.map(JarEntry::getName)
			.filter((name) -> !name.endsWith("/") && name.matches(pattern))
			.toList();
	}

	private byte[] read(String name) throws IOException {
		return this.jar.getInputStream(this.jar.getEntry(name)).readAllBytes();
	}

}
