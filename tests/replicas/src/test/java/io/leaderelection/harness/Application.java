package io.leaderelection.harness;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import io.leaderelection.recorder.RecordedWork;
import io.leaderelection.recorder.Recorder;
import io.leaderelection.recorder.Saboteur;
import io.leaderelection.shardrecorder.ShardRecorder;

import org.springframework.util.ClassUtils;
import org.springframework.util.FileSystemUtils;

/**
 * A Java program that a {@link Replica} can run.
 */
public record Application(String classpath, String mainClass, List<String> jvmOptions, List<String> arguments) {

	public static final String RECORDERS = "--spring.main.sources=" + RecordedWork.class.getName() + ","
			+ Saboteur.class.getName();

	/** Boot 3.5 has the probes' groups only in a pod, or with this variable. */
	public static final String PROBES = "MANAGEMENT_ENDPOINT_HEALTH_PROBES_ENABLED";

	/**
	 * Boot 3.5's Reactor Netty can stop reading from a connection that is reused at once,
	 * with or without the starter.
	 */
	public static final String NO_NETTY_KEEP_ALIVE = "--server.netty.max-keep-alive-requests=1";

	private static final List<String> QUICK_START = List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx256m");

	private static final Path SOURCES = Project.ROOT.resolve("tests/replicas/src/test/java");

	private static final Map<List<Object>, Application> BUILT = new ConcurrentHashMap<>();

	private static Application sample;

	/**
	 * The sample's jar, with the recorders added and a class archive for a quick start.
	 */
	public static synchronized Application sample() {
		if (sample == null) {
			Path directory = Project.newDirectory("sample");
			Child.run(Project.java("java"), "-Djarmode=tools", "-jar",
					Project.ROOT.resolve("sample-app/target/sample-app.jar").toString(), "extract", "--destination",
					directory.toString());
			String jar = directory.resolve("sample-app.jar").toString();
			String archive = directory.resolve("classes.jsa").toString();
			Child.run(Project.java("java"), "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC",
					"-XX:ArchiveClassesAtExit=" + archive, "-Dspring.context.exit=onRefresh", "-jar", jar,
					"--leader-election.enabled=false");
			sample = new Application(jar + File.pathSeparator + recorderClasses(),
					"io.leaderelection.sample.SampleApplication", QUICK_START, List.of(RECORDERS))
				.withJvmOptions("-XX:SharedArchiveFile=" + archive);
		}
		return sample;
	}

	/** A directory with the two recorder packages alone. */
	public static Path recorderClasses() {
		Path directory = Project.newDirectory("recorder");
		copyPackage(Project.TARGET.resolve("test-classes"), directory, Recorder.class.getName());
		copyPackage(Project.TARGET.resolve("test-classes"), directory, ShardRecorder.class.getName());
		return directory;
	}

	/**
	 * Builds the package of a main class as a Maven project of its own, outside this
	 * build. Tests that ask for the same project share it.
	 */
	public static Application outside(Class<?> main, String bootVersion, String profiles, String... mavenOptions) {
		return BUILT.computeIfAbsent(List.of(main, bootVersion, profiles, List.of(mavenOptions)),
				(key) -> build(main, bootVersion, profiles, mavenOptions));
	}

	private static Application build(Class<?> main, String bootVersion, String profiles, String... mavenOptions) {
		List<String> options = new ArrayList<>(List.of("-Dboot.version=" + bootVersion, "-P" + profiles));
		options.addAll(List.of(mavenOptions));
		options.addAll(PrivateRepository.mavenOptions());
		return build(Project.newDirectory("outside"), main.getName(), "outside-pom.xml", options);
	}

	/**
	 * Builds a package that the benchmark does not compile, with a POM of its own and one
	 * class from here.
	 */
	public static Application peer(String main, String pom, Class<?> shared) {
		Path project = Project.newDirectory("peer");
		String file = shared.getName().replace('.', '/') + ".java";
		Path copy = project.resolve("src/main/java").resolve(file);
		Waits.run(() -> Files.createDirectories(copy.getParent()));
		Waits.run(() -> Files.copy(SOURCES.resolve(file), copy));
		Path benchmark = Project.ROOT.resolve("demo-and-benchmark/src/test");
		return build(project, benchmark.resolve("java"), main, benchmark.resolve("resources").resolve(pom),
				Stream.ofNullable(System.getProperty("localRepository"))
					.map((repository) -> "-Dmaven.repo.local=" + repository)
					.toList());
	}

	private static Application build(Path project, String main, String pom, List<String> mavenOptions) {
		return build(project, SOURCES, main, Project.TARGET.resolve("test-classes").resolve(pom), mavenOptions);
	}

	private static Application build(Path project, Path sources, String main, Path pom, List<String> mavenOptions) {
		copyPackage(sources, project.resolve("src/main/java"), main);
		Waits.run(() -> Files.copy(pom, project.resolve("pom.xml")));
		Path recorders = recorderClasses();
		List<String> command = new ArrayList<>(List.of("mvn", "-B", "-q", "-f", project.toString(), "compile",
				"dependency:build-classpath", "-Dmdep.outputFile=classpath.txt"));
		command.addAll(mavenOptions);
		Maven.runAlone(command);
		String classpath = String.join(File.pathSeparator, project.resolve("target/classes").toString(),
				recorders.toString(), Waits.get(() -> Files.readString(project.resolve("classpath.txt"))));
		return new Application(classpath, main, QUICK_START, List.of());
	}

	/** A main class of this module. */
	public static Application of(Class<?> main) {
		return new Application(System.getProperty("java.class.path"), main.getName(), QUICK_START, List.of());
	}

	private static void copyPackage(Path from, Path to, String member) {
		String folder = ClassUtils.getPackageName(member).replace('.', '/');
		Waits.run(() -> FileSystemUtils.copyRecursively(from.resolve(folder), to.resolve(folder)));
	}

	public Application withJvmOptions(String... more) {
		return new Application(this.classpath, this.mainClass,
				Stream.concat(this.jvmOptions.stream(), Stream.of(more)).toList(), this.arguments);
	}

	/** Adds classes of the recorder packages to those that every sample has. */
	public Application withSource(Class<?>... sources) {
		return new Application(this.classpath, this.mainClass, this.jvmOptions,
				this.arguments.stream()
					.map((argument) -> argument.equals(RECORDERS) ? RECORDERS
							+ Stream.of(sources).map((source) -> "," + source.getName()).collect(Collectors.joining())
							: argument)
					.toList());
	}

	/**
	 * As {@link #withSource}, where the first class is of a package that no sample has.
	 */
	public Application withPackageOf(Class<?>... sources) {
		Path directory = Project.newDirectory("package");
		copyPackage(Project.TARGET.resolve("test-classes"), directory, sources[0].getName());
		return new Application(this.classpath + File.pathSeparator + directory, this.mainClass, this.jvmOptions,
				this.arguments)
			.withSource(sources);
	}

	public Application with(String... more) {
		return new Application(this.classpath, this.mainClass, this.jvmOptions,
				Stream.concat(this.arguments.stream(), Stream.of(more)).toList());
	}

	/** The process, with nothing in its environment but the given variables. */
	public ProcessBuilder process(Map<String, String> environment) {
		ProcessBuilder builder = new ProcessBuilder(Stream
			.of(List.of(Project.java("java")), this.jvmOptions, List.of("-cp", this.classpath, this.mainClass),
					this.arguments)
			.flatMap(List::stream)
			.toList());
		builder.environment().clear();
		builder.environment().putAll(Map.of("SERVER_ADDRESS", "127.0.0.1", "SERVER_PORT", "0", PROBES, "true"));
		builder.environment().putAll(environment);
		return builder;
	}

}
