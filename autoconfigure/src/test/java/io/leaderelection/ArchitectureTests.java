package io.leaderelection;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.regex.Pattern;
import java.util.stream.Stream;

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

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.equivalentTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static org.assertj.core.api.Assertions.assertThat;

class ArchitectureTests {

	private static final JavaClasses SOURCE = new ClassFileImporter().importPath("target/classes");

	private static final Map<String, String> NECESSARY_STATE = Map.of("ReactorThreadTracker.VISITS",
			"Reactor has one hook for the whole JVM, and tells it nothing of the thread that schedules a task",
			"Origin.CARRIED", "Reactor's hooks, which carry it to other threads, serve the whole JVM",
			"Interruptible.INNERMOST",
			"A thread has one interrupt flag, which the work of all the terms that it is in shares");

	private static final List<Class<?>> IMMUTABLE = List.of(String.class, Boolean.class, Integer.class, Long.class,
			Double.class, Character.class, Class.class, OptionalLong.class, Path.class, Pattern.class, KeyValue.class,
			ConfigurationPropertyName.class, Logger.class);

	@ParameterizedTest
	@CsvSource(delimiter = '|',
			textBlock = """
					io.leaderelection | io.leaderelection ..spi
					..support | ..support
					..protocol.lease | ..protocol.lease
					..protocol.shard | ..protocol.lease ..protocol.shard
					..protocol.schedule | ..protocol.schedule
					..protocol.keyed | ..protocol.shard ..protocol.schedule ..protocol.keyed
					io.leaderelection.concurrent | ..protocol.lease io.leaderelection.concurrent org.slf4j..
					..scope | ..support ..protocol.. io.leaderelection.concurrent ..scope org.slf4j..
					..driver | ..support ..protocol.lease io.leaderelection.concurrent ..scope ..driver org.slf4j..
					..driver.* | ..support ..protocol.. io.leaderelection.concurrent ..scope ..driver.. org.slf4j..
					..store.memory | ..protocol.. ..store.memory
					..testing | ..protocol.. io.leaderelection.concurrent ..scope ..driver.. ..store.memory ..testing
					..kubernetes.http | ..support ..protocol.lease io.leaderelection.concurrent ..kubernetes.http org.slf4j.. io.fabric8.. com.fasterxml.jackson.. javax..
					..store.kubernetes | ..support ..protocol.. io.leaderelection.concurrent ..driver ..kubernetes.http ..store.kubernetes org.slf4j.. com.fasterxml.jackson..
					..kubernetes.pod | ..support ..protocol.. io.leaderelection.concurrent ..driver ..store.kubernetes.. org.slf4j.. com.fasterxml.jackson..
					io.leaderelection.config | ..support ..protocol.. ..store.. io.leaderelection.config org.springframework.. io.fabric8..
					..spring.context.scan | ..spring.context.scan org.springframework..
					..task.adapter | ..protocol.lease io.leaderelection.concurrent ..scope ..task.adapter org.slf4j.. org.springframework.. org.aopalliance.. org.apache.kafka.. jakarta.jms.. org.quartz..
					..spring.task | ..spi ..support io.leaderelection.concurrent ..scope ..spring.task.. org.slf4j.. org.springframework.aop.. org.springframework.aot.. org.springframework.beans.. org.springframework.context.. org.springframework.util..
					..guard.key | ..guard.key org.springframework..
					..guard.async | ..protocol.lease io.leaderelection.concurrent ..scope ..guard.async org.slf4j.. org.springframework.. org.reactivestreams.. reactor.. kotlin.. kotlinx..
					..guard.origin | ..protocol.lease ..scope ..spring.context.scan ..guard.origin org.springframework.. org.reactivestreams.. reactor.. kotlin.. kotlinx..
					..spring.guard | ..protocol.lease ..scope ..driver ..spring.context.scan ..guard.key ..guard.async ..guard.origin ..spring.guard org.springframework.. org.aopalliance.. org.reactivestreams.. reactor.. org.apache.kafka..
					..guard.check | ..support ..spring.context.scan ..spring.guard.. org.slf4j.. org.springframework..
					..spring.schedule | ..support ..protocol.. io.leaderelection.concurrent ..scope ..driver.. ..spring.context.scan ..guard.async ..spring.schedule org.slf4j.. org.springframework..
					..spring.web | ..guard.origin ..spring.guard ..spring.web org.springframework.. org.aopalliance.. jakarta.servlet.. reactor..
					..web.forward | ..support io.leaderelection.concurrent io.leaderelection.config ..spring.web.. org.slf4j.. org.springframework.. io.micrometer.. jakarta.servlet.. javax.net.. reactor.. org.reactivestreams..
					..spring.context | ..support ..protocol.. io.leaderelection.concurrent ..scope ..driver.. ..store.. io.leaderelection.config ..spring.. org.slf4j.. org.springframework.. io.fabric8..
					io.leaderelection.actuate | ..support ..protocol.. ..scope ..driver.. ..actuate org.springframework.. io.micrometer..
					..interop | ..protocol.lease io.leaderelection.concurrent ..scope ..driver ..store.kubernetes.. ..interop org.slf4j.. org.springframework.. com.fasterxml.jackson..
					""")
	void aPackageDependsOnlyOnThoseAboveIt(String layer, String allowed) {
		classes().that()
			.resideInAPackage(layer)
			.should()
			.onlyDependOnClassesThat(
					resideInAnyPackage((allowed + " io.leaderelection java.. org.jspecify..").split(" "))
						.or(equivalentTo(Lifecycle.class)))
			.check(SOURCE);
	}

	@Test
	void whatThePublicPackageUsesKnowsNothingOfIt() {
		classes().that()
			.resideInAPackage("io.leaderelection.spi")
			.should()
			.onlyDependOnClassesThat()
			.resideOutsideOfPackage("io.leaderelection..")
			.check(SOURCE);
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
