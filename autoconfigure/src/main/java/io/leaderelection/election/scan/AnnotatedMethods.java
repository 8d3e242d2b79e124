package io.leaderelection.election.scan;

import java.lang.reflect.Method;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.stream.Stream;

import io.leaderelection.LeaderOnly;

import org.springframework.aop.support.AopUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.ConcurrentReferenceHashMap;
import org.springframework.util.ReflectionUtils;

/**
 * Finds the methods of a bean's class that an annotation applies to, once for each class.
 */
public final class AnnotatedMethods {

	// Reading the annotations of all these beans' methods would slow startup. Users do
	// put code elsewhere under org.springframework, as the Spring samples do.
	private static final List<String> FRAMEWORK_PACKAGES = List.of("org.springframework.boot.",
			"org.springframework.web.", "org.springframework.aop.", "org.springframework.beans.",
			"org.springframework.context.", "org.springframework.core.", "org.springframework.http.",
			"org.springframework.scheduling.", "org.springframework.validation.", "org.springframework.format.",
			"org.springframework.util.", "org.apache.catalina.", "io.micrometer.", "com.fasterxml.", "tools.jackson.",
			"io.fabric8.");

	private final Map<Class<?>, List<Method>> found = new ConcurrentReferenceHashMap<>();

	private final BiPredicate<Method, Class<?>> applies;

	public AnnotatedMethods(BiPredicate<Method, Class<?>> applies) {
		this.applies = applies;
	}

	/** In the same order on every replica. */
	public List<Method> of(Class<?> type) {
		return mayBeOn(type) ? this.found.computeIfAbsent(ClassUtils.getUserClass(type), this::search) : List.of();
	}

	private List<Method> search(Class<?> type) {
		return all(type).filter((method) -> this.applies.test(method, type))
			.map((method) -> AopUtils.getMostSpecificMethod(method, type))
			.distinct()
			.sorted(Comparator.comparing(Method::toString))
			.toList();
	}

	/** False for the classes of the JDK, of the frameworks and of the starter itself. */
	public static boolean mayBeOn(Class<?> type) {
		boolean ours = type.getName().startsWith("io.leaderelection.")
				&& type.getProtectionDomain() == LeaderOnly.class.getProtectionDomain();
		return !ours && !isIn(FRAMEWORK_PACKAGES, type) && AnnotationUtils.isCandidateClass(type, LeaderOnly.class);
	}

	// Not a stream: this runs several times for every bean, before it is compiled.
	private static boolean isIn(List<String> packages, Class<?> type) {
		for (String prefix : packages) {
			if (type.getName().startsWith(prefix)) {
				return true;
			}
		}
		return false;
	}

	public static Stream<Method> all(Class<?> type) {
		try {
			return Stream.of(ReflectionUtils.getUniqueDeclaredMethods(type, ReflectionUtils.USER_DECLARED_METHODS));
		}
		catch (IllegalStateException missingClassInASignature) {
			// Spring cannot find its own annotations on this class either.
			return Stream.empty();
		}
	}

	public static String describe(String bean, Method method) {
		return method.getDeclaringClass().getName() + "." + method.getName() + "() of the bean '" + bean + "'";
	}

}
