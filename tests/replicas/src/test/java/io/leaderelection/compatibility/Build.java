package io.leaderelection.compatibility;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import io.leaderelection.harness.Child;
import io.leaderelection.harness.Maven;
import io.leaderelection.harness.Project;
import io.leaderelection.harness.Waits;

import org.springframework.util.FileSystemUtils;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * One version of the project, built.
 *
 * @param root the folder with its sources
 * @param libraries the jars of a web application that uses its starter
 */
public record Build(Path root, List<Path> libraries) {

	private static Build current;

	/**
	 * A released version, built from its commit with its own dependencies. The tests'
	 * JVMs share the result, which stays until {@code mvn clean}.
	 */
	public static synchronized Build of(Version version) {
		Path root = Project.TARGET.resolve("released-" + version.commit);
		return Waits.get(() -> {
			try (FileChannel turn = FileChannel.open(Path.of(root + ".lock"), StandardOpenOption.CREATE,
					StandardOpenOption.WRITE)) {
				turn.lock();
				Path classpath = root.resolve("libraries.txt");
				if (!Files.exists(classpath) || !read(classpath).stream().allMatch(Files::exists)) {
					checkOut(version, root);
					compile(root);
					Files.move(root.resolve("sample-app/classpath.txt"), classpath);
				}
				return new Build(root, read(classpath));
			}
		});
	}

	private static List<Path> read(Path classpath) throws IOException {
		return Stream.of(Files.readString(classpath).split(File.pathSeparator)).map(Path::of).toList();
	}

	public static synchronized Build current() {
		if (current == null) {
			Path sample = Project.newDirectory("current");
			unpack(Project.ROOT.resolve("sample-app/target/sample-app.jar"), sample);
			try (Stream<Path> jars = Waits.get(() -> Files.list(sample.resolve("BOOT-INF/lib")))) {
				current = new Build(Project.ROOT, jars.sorted().toList());
			}
		}
		return current;
	}

	private static boolean hasCommit(String commit) {
		if (!Project.isOnPath("git")) {
			return false;
		}
		try (Child git = new Child("git", "-C", Project.ROOT.toString(), "cat-file", "-e", commit + "^{commit}")) {
			return git.awaitExit() == 0;
		}
	}

	private static void checkOut(Version version, Path root) throws IOException {
		Project.require(hasCommit(version.commit),
				"This needs git and the released versions' commits. Use a full clone, or run git fetch --unshallow.");
		FileSystemUtils.deleteRecursively(root);
		Path archive = Files.createDirectories(root).resolve("sources.zip");
		Child.run("git", "-C", Project.ROOT.toString(), "archive", "--output=" + archive, version.commit);
		unpack(archive, root);
	}

	private static void compile(Path root) {
		// Error Prone takes most of the time, and no property turns it off.
		Path pom = root.resolve("pom.xml");
		Waits.run(() -> Files.writeString(pom, Files.readString(pom).replaceAll("<arg>-Xplugin:ErrorProne.*", "")));
		String modules = Files.exists(root.resolve("starter-test")) ? "sample-app,starter-test" : "sample-app";
		List<String> command = new ArrayList<>(
				List.of("mvn", "-B", "-q", "-f", root.toString(), "-pl", modules, "-am", "compile", "jar:jar",
						"dependency:build-classpath", "-DincludeScope=runtime", "-Dmdep.outputFile=classpath.txt"));
		Optional.ofNullable(System.getProperty("localRepository"))
			.ifPresent((repository) -> command.add("-Dmaven.repo.local=" + repository));
		Maven.runAlone(command);
	}

	private static void unpack(Path archive, Path into) {
		ProcessBuilder command = new ProcessBuilder(Project.java("jar"), "xf", archive.toString());
		try (Child jar = new Child(command.directory(into.toFile()), System.out::println)) {
			assertThat(jar.awaitExit()).as(jar::output).isZero();
		}
	}

	/** The jar with the starter's code. */
	Path jar() {
		return this.libraries.stream()
			.filter((jar) -> jar.getFileName().toString().startsWith("leader-election-spring-boot-autoconfigure-"))
			.findAny()
			.orElseThrow();
	}

	Path testStarterJar() {
		return this.root.resolve("starter-test/target")
			.resolve(jar().getFileName().toString().replace("autoconfigure", "starter-test"));
	}

	public String classpath() {
		return this.libraries.stream().map(Path::toString).collect(Collectors.joining(File.pathSeparator));
	}

	URLClassLoader newClassLoader() {
		return new URLClassLoader(
				this.libraries.stream().map((jar) -> Waits.get(() -> jar.toUri().toURL())).toArray(URL[]::new),
				ClassLoader.getPlatformClassLoader());
	}

	Path chart() {
		return this.root.resolve("charts/leader-elected-app");
	}

}
