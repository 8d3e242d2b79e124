package io.leaderelection.guard;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Objects;
import java.util.stream.Stream;

import io.leaderelection.LeaderOnly;
import org.jspecify.annotations.Nullable;

import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Says which methods of a class {@link LeaderOnly} applies to.
 */
public final class Coverage {

	private Coverage() {
	}

	public static boolean covers(Method method, Class<?> type) {
		if (isAnnotated(method)) {
			return true;
		}
		// An exception handler must run on a follower, to answer for the others.
		if (!AnnotatedElementUtils.hasAnnotation(type, LeaderOnly.class) || ReflectionUtils.isObjectMethod(method)
				|| isLifecycleCallback(method) || hasAnnotation(method, CallerKind.EXCEPTION_HANDLER)) {
			return false;
		}
		return !isHelper(method, type) || CallerKind.isCalledBySpring(method) || hasAnnotation(method,
				"org.springframework.messaging.handler.annotation.MessageMapping", CallerKind.REQUEST_MAPPING);
	}

	/** A method's annotation replaces its class's. */
	public static @Nullable LeaderOnly annotationOf(Method method, Class<?> type) {
		LeaderOnly own = AnnotatedElementUtils.findMergedAnnotation(method, LeaderOnly.class);
		return (own != null) ? own : AnnotatedElementUtils.findMergedAnnotation(type, LeaderOnly.class);
	}

	public static boolean isBroadcast(Method method, Class<?> type) {
		LeaderOnly guard = annotationOf(method, type);
		return guard != null && guard.broadcast();
	}

	public static boolean isAnnotated(Method method) {
		return AnnotatedElementUtils.hasAnnotation(method, LeaderOnly.class);
	}

	// A class does not speak for the package-private methods of a library's base class.
	private static boolean isHelper(Method method, Class<?> type) {
		Class<?> owner = method.getDeclaringClass();
		return Modifier.isPrivate(method.getModifiers()) || Modifier.isStatic(method.getModifiers())
				|| (!canOverride(type, method) && !AnnotatedElementUtils.hasAnnotation(owner, LeaderOnly.class));
	}

	/** To the JVM, two class loaders make two packages of one name. */
	public static boolean canOverride(Class<?> subclass, Method method) {
		Class<?> owner = method.getDeclaringClass();
		return (method.getModifiers() & (Modifier.PUBLIC | Modifier.PROTECTED)) != 0
				|| (owner.getPackageName().equals(subclass.getPackageName())
						&& Objects.equals(owner.getClassLoader(), subclass.getClassLoader()));
	}

	public static boolean isLifecycleCallback(Method method) {
		return hasAnnotation(method, "jakarta.annotation.PostConstruct", "jakarta.annotation.PreDestroy")
				|| Stream.of(InitializingBean.class, SmartInitializingSingleton.class, DisposableBean.class)
					.anyMatch((callback) -> callback.isAssignableFrom(method.getDeclaringClass())
							&& ClassUtils.hasMethod(callback, method));
	}

	public static boolean hasAnnotation(Method method, String... names) {
		return Stream.of(names)
			.anyMatch(MergedAnnotations.from(method, MergedAnnotations.SearchStrategy.TYPE_HIERARCHY)::isPresent);
	}

}
