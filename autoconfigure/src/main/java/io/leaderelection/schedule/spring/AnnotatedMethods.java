package io.leaderelection.schedule.spring;

import java.lang.reflect.Method;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

import org.springframework.aop.support.AopUtils;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.ConcurrentReferenceHashMap;
import org.springframework.util.ReflectionUtils;

import io.leaderelection.LeaderScheduled;

/**
 * Finds {@link LeaderScheduled} on a class.
 */
final class AnnotatedMethods {

	// Reading the annotations of all these beans' methods would slow startup.
	private static final List<String> FRAMEWORK_PACKAGES = List.of("org.springframework.boot.",
			"org.springframework.web.", "org.springframework.aop.", "org.springframework.beans.",
			"org.springframework.context.", "org.springframework.core.", "io.micrometer.core.",
			"com.fasterxml.jackson.", "tools.jackson.", "io.fabric8.kubernetes.");

	private static final Map<Class<?>, List<Method>> FOUND = new ConcurrentReferenceHashMap<>();

	private AnnotatedMethods() {
	}

	static List<Method> of(Class<?> type) {
		boolean candidate = FRAMEWORK_PACKAGES.stream().noneMatch(type.getName()::startsWith)
				&& AnnotationUtils.isCandidateClass(type, LeaderScheduled.class);
		return candidate ? FOUND.computeIfAbsent(ClassUtils.getUserClass(type), AnnotatedMethods::search) : List.of();
	}

	private static List<Method> search(Class<?> type) {
		try {
			return Stream.of(ReflectionUtils.getUniqueDeclaredMethods(type, ReflectionUtils.USER_DECLARED_METHODS))
				.filter((method) -> AnnotatedElementUtils.hasAnnotation(method, LeaderScheduled.class))
				.map((method) -> AopUtils.getMostSpecificMethod(method, type))
				.distinct()
				.sorted(Comparator.comparing(Method::toString))
				.toList();
		}
		catch (IllegalStateException missingClassInASignature) {
			// Spring cannot find its own annotations on this class either.
			return List.of();
		}
	}

}
