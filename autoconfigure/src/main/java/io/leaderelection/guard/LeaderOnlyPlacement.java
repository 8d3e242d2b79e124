package io.leaderelection.guard;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;

import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.core.KotlinDetector;
import org.springframework.core.ReactiveAdapter;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

import io.leaderelection.LeaderOnly;

/**
 * Says which methods {@link LeaderOnly} covers, and refuses a bean on which a proxy would
 * let one of them run on a follower.
 */
public final class LeaderOnlyPlacement implements BeanPostProcessor {

	private static final boolean REACTOR_PRESENT = ClassUtils.isPresent("reactor.core.publisher.Flux",
			LeaderOnlyPlacement.class.getClassLoader());

	@Override
	public Object postProcessBeforeInitialization(Object bean, String beanName) {
		Class<?> type = ClassUtils.getUserClass(bean);
		if (mayBeAnnotated(type)) {
			for (Method method : ReflectionUtils.getUniqueDeclaredMethods(type,
					ReflectionUtils.USER_DECLARED_METHODS)) {
				String obstacle = covers(method, type) ? obstacle(method, type) : null;
				if (obstacle != null) {
					throw new UnguardedMethodException(beanName, method, obstacle);
				}
			}
		}
		return bean;
	}

	// Reading the annotations of all these beans' methods would slow startup. Users do
	// put code elsewhere under org.springframework, as the Spring samples do.
	static boolean mayBeAnnotated(Class<?> type) {
		return Stream.of("org.springframework.boot.", "org.springframework.web.", "io.micrometer.core.")
			.noneMatch(type.getName()::startsWith) && AnnotationUtils.isCandidateClass(type, LeaderOnly.class);
	}

	static boolean covers(Method method, Class<?> type) {
		if (AnnotatedElementUtils.hasAnnotation(method, LeaderOnly.class)) {
			return true;
		}
		if (!AnnotatedElementUtils.hasAnnotation(type, LeaderOnly.class) || ReflectionUtils.isObjectMethod(method)
				|| isLifecycleCallback(method)) {
			return false;
		}
		boolean helper = Modifier.isPrivate(method.getModifiers()) || Modifier.isStatic(method.getModifiers());
		return !helper || hasAnnotation(method, "org.springframework.scheduling.annotation.Scheduled",
				"org.springframework.context.event.EventListener");
	}

	private static @Nullable String obstacle(Method method, Class<?> type) {
		int modifiers = method.getModifiers() & (Modifier.PRIVATE | Modifier.STATIC | Modifier.FINAL);
		if (modifiers != 0) {
			return "it is " + Modifier.toString(modifiers);
		}
		if (Modifier.isFinal(type.getModifiers())) {
			return "its class is final";
		}
		if (method.getReturnType().isPrimitive() && method.getReturnType() != void.class) {
			return "a skipped call has no " + method.getReturnType() + " to return";
		}
		if (isLifecycleCallback(method)) {
			return "lifecycle callbacks run outside the election";
		}
		if (hasAnnotation(method, "org.springframework.context.annotation.Bean")) {
			return "it would guard the @Bean method, not the bean that it returns";
		}
		if (KotlinDetector.isSuspendingFunction(method)) {
			return "it is a suspending function";
		}
		return (!REACTOR_PRESENT && reactiveAdapter(method.getReturnType()) != null)
				? "a reactive return type needs reactor-core" : null;
	}

	private static boolean isLifecycleCallback(Method method) {
		return hasAnnotation(method, "jakarta.annotation.PostConstruct", "jakarta.annotation.PreDestroy")
				|| Stream.of(InitializingBean.class, SmartInitializingSingleton.class, DisposableBean.class)
					.anyMatch((callback) -> callback.isAssignableFrom(method.getDeclaringClass())
							&& ClassUtils.hasMethod(callback, method));
	}

	private static boolean hasAnnotation(Method method, String... names) {
		return Stream.of(names)
			.anyMatch(MergedAnnotations.from(method, MergedAnnotations.SearchStrategy.TYPE_HIERARCHY)::isPresent);
	}

	/** A future has an adapter too, but it runs without being subscribed to. */
	static @Nullable ReactiveAdapter reactiveAdapter(Class<?> returnType) {
		if (returnType.isPrimitive() || CompletionStage.class.isAssignableFrom(returnType)) {
			return null;
		}
		return ReactiveAdapterRegistry.getSharedInstance().getAdapter(returnType);
	}

}
