package io.leaderelection;

import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaField;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.micrometer.common.KeyValue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slf4j.Logger;

import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.context.Lifecycle;
import org.springframework.context.annotation.Configuration;
import org.springframework.util.ReflectionUtils;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.equivalentTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

class ArchitectureTests {

	private static final String ROOT = "io.leaderelection.";

	private static final JavaClasses SOURCE = new ClassFileImporter().importPath("target/classes");

	private static final Map<String, String> NECESSARY_STATE = Map.of("ReactorThreadTracker.VISITS",
			"Reactor has one hook for the whole JVM, and tells it nothing of the thread that schedules a task",
			"Services.REACHED", "An origin is asked for by Reactor's hooks too, which know no context",
			"Origin.CARRIED", "Reactor's hooks, which carry it to other threads, serve the whole JVM", "Json.MAPPER",
			"It is slow to make, and is never configured", "Ticket.cleaner",
			"A cleaner has a thread, so one serves every term", "Interruptible.INNERMOST",
			"A thread has one interrupt flag, which the work of all the terms that it is in shares");

	private static final List<Class<?>> IMMUTABLE = List.of(String.class, Boolean.class, Integer.class, Long.class,
			Double.class, Character.class, Class.class, OptionalLong.class, Path.class, Pattern.class, KeyValue.class,
			ConfigurationPropertyName.class, Logger.class);

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			election   |
			guard      | election
			consumers  | election
			interop    | election
			shards     | election guard consumers
			forwarding | election guard
			jobs       | election guard shards
			queue      | election shards
			""")
	void aFeatureUsesOnlyThoseThatItBuildsOn(String feature, String basis) {
		List<String> allowed = List.of((feature + " spi " + Objects.toString(basis, "")).strip().split(" "));
		noClasses().that()
			.resideInAPackage(ROOT + feature + "..")
			.should()
			.dependOnClassesThat(resideInAPackage(ROOT + "*..").and(
					resideOutsideOfPackages(allowed.stream().map((each) -> ROOT + each + "..").toArray(String[]::new))))
			.check(SOURCE);
	}

	@Test
	void theWiringNamesNoFeature() {
		noClasses().that()
			.haveSimpleNameStartingWith("LeaderElection")
			.and()
			.resideInAPackage(ROOT + "autoconfigure")
			.should()
			.dependOnClassesThat(resideInAPackage(ROOT + "*..")
				.and(resideOutsideOfPackages(ROOT + "election..", ROOT + "autoconfigure")))
			.check(SOURCE);
	}

	@Test
	void packagesDependOneWayOnly() {
		slices().matching("io.(**)").should().beFreeOfCycles().check(SOURCE);
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|',
			textBlock = """
					io.leaderelection | ..spi
					..support    | ..support
					..rules..    | ..rules..
					..election.concurrent | ..rules ..election.concurrent org.slf4j..
					..scope      | ..support ..rules ..election.concurrent ..scope org.slf4j..
					..driver..   | ..support ..rules.. ..election.concurrent ..scope ..driver.. org.slf4j..
					..memory     | ..rules ..memory
					..election.kubernetes.. | ..support ..rules ..election.concurrent ..driver ..election.kubernetes.. org.slf4j.. io.fabric8.. com.fasterxml.jackson.. javax..
					""")
	void theCoreKnowsNoSpring(String layer, String allowed) {
		classes().that()
			.resideInAPackage(layer)
			.should()
			.onlyDependOnClassesThat(
					resideInAnyPackage((allowed + " io.leaderelection java.. org.jspecify..").split(" "))
						.or(equivalentTo(Lifecycle.class)))
			.check(SOURCE);
	}

	@Test
	void theRulesKnowNoThread() {
		noClasses().that()
			.resideInAPackage("..rules..")
			.should()
			.dependOnClassesThat(belongToAnyOf(Thread.class, ThreadLocal.class))
			.check(SOURCE);
		// A term only passes the application's executor on to its work.
		noClasses().that()
			.resideInAPackage("..rules..")
			.and()
			.doNotImplement(Term.class)
			.should()
			.dependOnClassesThat(belongToAnyOf(Executor.class))
			.check(SOURCE);
	}

	@Test
	void whatOnePackageAloneUsesIsNotPublic() throws IOException {
		StringBuilder elsewhere = new StringBuilder();
		for (String folder : List.of("src/main/resources", "../starter-test/src/main", "../tests",
				"../demo-and-benchmark")) {
			try (Stream<Path> files = Files.walk(Path.of(folder))) {
				for (Path file : files.filter(ArchitectureTests::mayNameAType).toList()) {
					elsewhere.append(Files.readString(file));
				}
			}
		}
		JavaClasses all = new ClassFileImporter().importPaths("target/classes", "target/test-classes");
		Set<String> shared = new HashSet<>();
		for (JavaClass user : all) {
			// A method's result may be all that another package sees of a type.
			Stream
				.concat(user.getDirectDependenciesFromSelf().stream().map(Dependency::getTargetClass),
						user.getMethodCallsFromSelf()
							.stream()
							.flatMap((call) -> call.getTarget().resolveMember().stream())
							.flatMap((method) -> method.getAllInvolvedRawTypes().stream()))
				.filter((used) -> !used.getPackageName().equals(user.getPackageName()))
				.forEach((used) -> shared.add(used.getBaseComponentType().getName().split("\\$")[0]));
		}
		assertThat(SOURCE.stream()
			.filter((type) -> type.isTopLevelClass() && type.getModifiers().contains(JavaModifier.PUBLIC))
			.filter((type) -> type.getPackageName().startsWith(ROOT))
			.map(JavaClass::getName)
			.filter((name) -> !shared.contains(name) && elsewhere.indexOf(name) < 0)).isEmpty();
	}

	// Other modules' own tests are not on this class path.
	private static boolean mayNameAType(Path file) {
		String path = file.toString().replace('\\', '/');
		return Files.isRegularFile(file) && !path.contains("/target/")
				&& (path.endsWith(".java") || path.contains("META-INF"));
	}

	@Test
	void theWiringPackageHoldsOnlyConfigurations() {
		classes().that()
			.resideInAPackage("io.leaderelection.autoconfigure")
			.and()
			.doNotHaveSimpleName("package-info")
			.should()
			.beMetaAnnotatedWith(Configuration.class)
			.check(SOURCE);
	}

	@Test
	void thereIsNoStaticState() {
		assertThat(SOURCE.stream()
			.flatMap((type) -> type.getFields().stream())
			.filter((field) -> field.getModifiers().contains(JavaModifier.STATIC) && !field.getName().startsWith("$"))
			.filter((field) -> !field.getModifiers().contains(JavaModifier.FINAL) || !isConstant(field))
			.map((field) -> field.getOwner().getSimpleName() + "." + field.getName()))
			.containsExactlyInAnyOrderElementsOf(NECESSARY_STATE.keySet());
	}

	private static boolean isConstant(JavaField field) {
		return field.getRawType().isPrimitive() || field.getRawType().isEquivalentTo(String.class)
				|| isImmutable(read(field.reflect(), null));
	}

	/** Goes by the value, since a List may be either. What is not known is mutable. */
	private static boolean isImmutable(Object value) {
		if (value == null || IMMUTABLE.stream().anyMatch((type) -> type.isInstance(value))) {
			return true;
		}
		String type = value.getClass().getName();
		if (type.startsWith("java.util.ImmutableCollections")) {
			return ((value instanceof Map<?, ?> map) ? Stream.concat(map.keySet().stream(), map.values().stream())
					: ((Collection<?>) value).stream())
				.allMatch(ArchitectureTests::isImmutable);
		}
		if (!type.startsWith("io.leaderelection.")) {
			return type.startsWith("java.time.") || value.getClass() == Object.class || value instanceof Enum;
		}
		List<Field> fields = new ArrayList<>();
		ReflectionUtils.doWithFields(value.getClass(), fields::add,
				(field) -> !Modifier.isStatic(field.getModifiers()) && field.getDeclaringClass() != Enum.class);
		return fields.stream()
			.allMatch((field) -> Modifier.isFinal(field.getModifiers()) && field.trySetAccessible()
					&& isImmutable(read(field, value)));
	}

	private static Object read(Field field, Object owner) {
		ReflectionUtils.makeAccessible(field);
		return ReflectionUtils.getField(field, owner);
	}

}
