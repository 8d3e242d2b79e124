package io.leaderelection.harness;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a user's project declares, under Boot's BOM.
 *
 * @param boot Boot's version
 * @param artifacts each as {@code group:artifact}, with {@code :version} if Boot has none
 */
public record Dependencies(String boot, List<String> artifacts) {

	public static final String STARTER = "io.leaderelection:leader-election-spring-boot-starter:0.4.0";

	public static final String TEST_STARTER = "io.leaderelection:leader-election-spring-boot-starter-test:0.4.0";

	public Dependencies and(String artifact) {
		return new Dependencies(this.boot, Stream.concat(this.artifacts.stream(), Stream.of(artifact)).toList());
	}

	/** The jars that Maven gives each project, from one run. */
	public static Map<Dependencies, List<Path>> resolve(List<Dependencies> projects) {
		Path root = Project.newDirectory("classpaths");
		Map<Dependencies, Path> modules = new HashMap<>();
		projects.forEach((project) -> modules.put(project, project.writeIn(root)));
		String list = modules.values()
			.stream()
			.map((module) -> "<module>" + module.getFileName() + "</module>")
			.collect(Collectors.joining("", "<modules>", "</modules>"));
		Waits.run(() -> Files.writeString(root.resolve("pom.xml"),
				Files.readString(Project.TARGET.resolve("test-classes/classpaths-pom.xml"))
					.replace("<modules/>", list)));
		List<String> command = new ArrayList<>(List.of("mvn", "-B", "-q", "-f", root.toString(),
				"org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath",
				"-Dmdep.outputFile=classpath.txt"));
		command.addAll(PrivateRepository.mavenOptions());
		Maven.runAlone(command);
		return projects.stream().collect(Collectors.toMap((project) -> project, (project) -> {
			String classpath = Waits.get(() -> Files.readString(modules.get(project).resolve("classpath.txt")));
			return Stream.of(classpath.split(File.pathSeparator)).map(Path::of).toList();
		}));
	}

	public static String classpath(Path classes, List<Path> jars) {
		return Stream.concat(Stream.of(classes), jars.stream())
			.map(Path::toString)
			.collect(Collectors.joining(File.pathSeparator));
	}

	private Path writeIn(Path root) {
		Path module = Waits.get(() -> Files.createTempDirectory(root, "project"));
		Waits.run(() -> Files.writeString(module.resolve("pom.xml"), """
				<project>
				<modelVersion>4.0.0</modelVersion>
				<parent><groupId>com.example</groupId><artifactId>classpaths</artifactId><version>1</version></parent>
				<artifactId>%s</artifactId>
				<dependencyManagement><dependencies><dependency>
				%s<type>pom</type><scope>import</scope>
				</dependency></dependencies></dependencyManagement>
				<dependencies>%s</dependencies>
				</project>
				""".formatted(module.getFileName(),
				xml("org.springframework.boot:spring-boot-dependencies:" + this.boot),
				this.artifacts.stream()
					.map((artifact) -> "<dependency>" + xml(artifact) + "</dependency>")
					.collect(Collectors.joining("\n")))));
		return module;
	}

	private static String xml(String artifact) {
		String[] parts = artifact.split(":");
		return "<groupId>" + parts[0] + "</groupId><artifactId>" + parts[1] + "</artifactId>"
				+ ((parts.length > 2) ? "<version>" + parts[2] + "</version>" : "");
	}

}
