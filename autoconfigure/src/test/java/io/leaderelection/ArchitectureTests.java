package io.leaderelection;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.Lifecycle;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.equivalentTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;

class ArchitectureTests {

	private static final JavaClasses SOURCE = new ClassFileImporter().importPath("target/classes");

	@ParameterizedTest
	@CsvSource(delimiter = '|',
			textBlock = """
					io.leaderelection | io.leaderelection
					..election | ..election
					..work | ..election ..work
					..runtime | ..election ..work ..runtime org.slf4j..
					..schedule | ..schedule
					..schedule.run | ..election ..work ..runtime ..schedule ..schedule.run
					io.leaderelection.beans | io.leaderelection.beans org.springframework..
					..schedule.spring | io.leaderelection.beans ..work ..runtime ..schedule.. org.slf4j.. org.springframework..
					..shard | ..election ..shard
					..shard.run | ..election ..work ..runtime ..shard.. org.slf4j..
					..testing | ..election ..work ..runtime ..shard.. ..testing
					..transport | ..election ..runtime ..transport org.slf4j.. io.fabric8.. com.fasterxml.jackson.. javax..
					io.leaderelection.kubernetes | ..shard ..election ..runtime ..transport io.leaderelection.kubernetes org.slf4j.. com.fasterxml.jackson..
					..pod | ..election ..runtime ..transport io.leaderelection.kubernetes ..pod org.slf4j.. com.fasterxml.jackson..
					io.leaderelection.task | ..runtime io.leaderelection.task org.slf4j.. org.springframework..
					..events | ..runtime ..events org.slf4j.. org.springframework..
					..guard | io.leaderelection.beans ..election ..work ..runtime ..guard org.slf4j.. org.springframework.. org.aopalliance.. org.reactivestreams.. reactor..
					io.leaderelection.web | ..guard io.leaderelection.web org.springframework.. org.aopalliance.. jakarta.servlet.. reactor..
					io.leaderelection.actuate | ..shard.. ..schedule ..election ..work ..runtime ..actuate org.springframework.. io.micrometer..
					io.leaderelection.interop | ..work ..election ..runtime ..transport io.leaderelection.kubernetes ..interop org.slf4j.. org.springframework.. com.fasterxml.jackson..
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
	void thereIsNoStaticState() {
		fields().that().areStatic().should().beFinal().check(SOURCE);
	}

}
