package io.leaderelection.compatibility;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import io.leaderelection.harness.Jdk;
import io.leaderelection.harness.Project;
import io.leaderelection.harness.Waits;
import japicmp.cmp.JApiCmpArchive;
import japicmp.cmp.JarArchiveComparator;
import japicmp.cmp.JarArchiveComparatorOptions;
import japicmp.filter.JavadocLikePackageFilter;
import japicmp.model.JApiBehavior;
import japicmp.model.JApiChangeStatus;
import japicmp.model.JApiClass;
import japicmp.model.JApiCompatibility;
import japicmp.model.JApiCompatibilityChange;
import japicmp.model.JApiMethod;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * The types that the last release's manual names keep their members, unless the upgrade
 * page has the step.
 */
@Tag("slow")
class PublicApiIT {

	/** Users implement these. To any other interface, a method can be added. */
	private static final Set<String> IMPLEMENTED = Set.of("LeaderTask", "ShardTask", "KeyedJob", "Loader", "Unloader");

	@Test
	void everyBreakHasItsStep() {
		Build released = Build.of(Version.LAST);
		Build current = Build.current();
		String manual = manualOf(released);
		List<JApiClass> types = Stream
			.concat(compare(released.jar(), current.jar()).stream(),
					compare(released.testStarterJar(), current.testStarterJar()).stream())
			.filter((type) -> UpgradePage.hasWord(manual, namesOf(type).get(0)))
			.toList();
		assertThat(types).extracting(JApiClass::getFullyQualifiedName)
			.contains("io.leaderelection.Leadership", "io.leaderelection.test.TestCluster");
		assertThat(breaks(types).filter((names) -> !UpgradePage.hasStepFor(names.split("\\.")))).isEmpty();
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			interface Term { }              | interface Term { void more(); }                  | ''
			interface KeyedJob { }          | interface KeyedJob { default void more() { } }   | ''
			interface KeyedJob { }          | interface KeyedJob { void more(); }              | KeyedJob.more
			@interface Api { }              | @interface Api { int more() default 0; }         | ''
			@interface Api { }              | @interface Api { int more(); }                   | Api.more
			interface Api { void run(); }   | interface Api { }                                | Api.run
			interface Api { void run(); }   | interface Api { void run() throws Exception; }   | Api.run
			record Api(int first) { }       | record Api(int first, int second) { }            | Api
			enum Api { ONE, TWO }           | enum Api { ONE }                                 | Api.TWO
			class Api { }                   | final class Api { }                              | Api
			""")
	void theComparisonTellsAdditionsFromBreaks(String before, String after, String broken) {
		assertThat(breaks(compare(jarOf(before), jarOf(after))).collect(Collectors.joining(" "))).isEqualTo(broken);
	}

	private static String manualOf(Build build) {
		try (Stream<Path> pages = Waits.get(() -> Files.list(build.root().resolve("docs")))) {
			return pages.filter((page) -> page.toString().endsWith(".md") && !page.endsWith("contributing.md"))
				.map((page) -> Waits.get(() -> Files.readString(page)))
				.collect(Collectors.joining());
		}
	}

	private static List<JApiClass> compare(Path before, Path after) {
		JarArchiveComparatorOptions options = new JarArchiveComparatorOptions();
		options.getFilters().getIncludes().add(new JavadocLikePackageFilter("io.leaderelection", true));
		options.getFilters().getIncludes().add(new JavadocLikePackageFilter("io.leaderelection.test", true));
		// The test starter's hidden classes implement internal types, which may have
		// moved.
		options.getIgnoreMissingClasses()
			.setIgnoreMissingClassRegularExpression(List.of(Pattern.compile("io\\.leaderelection\\.[a-z]+\\..*")));
		return new JarArchiveComparator(options).compare(new JApiCmpArchive(before.toFile(), "before"),
				new JApiCmpArchive(after.toFile(), "after"));
	}

	/** Each as {@code Type.member}, or as {@code Type} for itself or a constructor. */
	private static Stream<String> breaks(List<JApiClass> types) {
		return types.stream().filter((type) -> type.getOldClass().isPresent()).flatMap((type) -> {
			String name = simpleName(type);
			boolean itself = isBroken(type) || type.getConstructors().stream().anyMatch(PublicApiIT::isBroken);
			Stream<String> members = Stream.concat(
					type.getMethods().stream().filter((method) -> isBroken(type, method)).map(JApiBehavior::getName),
					type.getFields().stream().filter(PublicApiIT::isBroken).map((field) -> field.getName()));
			return Stream.concat(Stream.of(name).filter((any) -> itself), members.map((each) -> name + "." + each));
		}).distinct();
	}

	private static boolean isBroken(JApiClass type, JApiMethod method) {
		if (method.getChangeStatus() != JApiChangeStatus.NEW) {
			return isBroken(method);
		}
		// japicmp takes an annotation's new element for abstract, even with a default.
		return type.getNewClass().orElseThrow().isAnnotation()
				? method.getNewMethod().orElseThrow().getAttribute("AnnotationDefault") == null
				: IMPLEMENTED.contains(simpleName(type)) && isBroken(method);
	}

	private static boolean isBroken(JApiCompatibility part) {
		return part.getCompatibilityChanges()
			.stream()
			.anyMatch((JApiCompatibilityChange change) -> !change.isBinaryCompatible() || !change.isSourceCompatible());
	}

	/** From the outermost class inwards. */
	private static List<String> namesOf(JApiClass type) {
		return List.of(type.getFullyQualifiedName().replaceAll(".*\\.", "").split("\\$"));
	}

	private static String simpleName(JApiClass type) {
		return type.getFullyQualifiedName().replaceAll(".*[.$]", "");
	}

	private static Path jarOf(String type) {
		Path directory = Project.newDirectory("api");
		Path source = directory.resolve(type.replaceAll(".*?([A-Z]\\w*).*", "$1.java"));
		Waits.run(() -> Files.writeString(source, "package io.leaderelection; public " + type));
		Path jar = directory.resolve("api.jar");
		Jdk.compile(Stream.of(source), directory.toString(), directory);
		Jdk.run("jar", "cf", jar.toString(), "-C", directory.toString(), "io");
		return jar;
	}

}
