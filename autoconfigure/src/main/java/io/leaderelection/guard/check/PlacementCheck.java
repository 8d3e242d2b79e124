package io.leaderelection.guard.check;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.concurrent.Future;
import java.util.stream.BaseStream;

import io.leaderelection.guard.CallerKind;
import io.leaderelection.guard.Coverage;
import io.leaderelection.guard.ResultTracker;
import org.jspecify.annotations.Nullable;

import org.springframework.beans.factory.Aware;
import org.springframework.core.KotlinDetector;
import org.springframework.core.MethodParameter;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.util.ClassUtils;

/**
 * Refuses a class on which no proxy could guard one of the covered methods.
 */
final class PlacementCheck {

	private PlacementCheck() {
	}

	static void check(String bean, Class<?> type, List<Method> covered) {
		for (Method method : covered) {
			Obstacle obstacle = obstacle(method, ClassUtils.getUserClass(type));
			if (obstacle != null) {
				throw obstacle.refuse(bean, method);
			}
		}
	}

	private static @Nullable Obstacle obstacle(Method method, Class<?> type) {
		// Spring proxies these two by their interfaces, whatever it is told.
		boolean subclassed = !Proxy.isProxyClass(type) && !ClassUtils.isLambdaClass(type);
		int modifiers = method.getModifiers() & (Modifier.PRIVATE | Modifier.STATIC | Modifier.FINAL);
		if (subclassed && modifiers != 0) {
			return new Obstacle("it is " + Modifier.toString(modifiers),
					"Make the method one that a subclass can override. In Kotlin, make it open.");
		}
		if (subclassed && Modifier.isFinal(type.getModifiers())) {
			return new Obstacle("its class is final", "Remove final from the class. In Kotlin, make it open.");
		}
		if (method.getReturnType().isPrimitive() && method.getReturnType() != void.class
				&& CallerKind.of(method, type) != CallerKind.REQUESTS) {
			return new Obstacle("a skipped call has no " + method.getReturnType() + " to return",
					"Return void, an Optional or a boxed type.");
		}
		if (Coverage.isLifecycleCallback(method) || (Coverage.isAnnotated(method) && isInjectionPoint(method))) {
			return new Obstacle("lifecycle callbacks run outside the election", "Move the work into a LeaderTask.");
		}
		if (Coverage.hasAnnotation(method, "org.springframework.context.annotation.Bean")) {
			return new Obstacle("it would guard the @Bean method, not the bean that it returns", LostMessageCheck
				.isStreamFunction(method.getReturnType())
						? "Remove it, and " + LostMessageCheck.bindingRemedy(method.getName())
						: "Put @LeaderOnly on that bean's class or methods, unless it receives messages: run a consumer with LeaderTask.of or LeaderTask.ofListener.");
		}
		if (KotlinDetector.isSuspendingFunction(method)) {
			if (!ResultTracker.COROUTINES_PRESENT || !KotlinDetector.isKotlinReflectPresent()) {
				return new Obstacle("Spring needs two libraries to proxy a suspending function",
						"Add org.jetbrains.kotlinx:kotlinx-coroutines-reactor and org.jetbrains.kotlin:kotlin-reflect.");
			}
			Class<?> result = new MethodParameter(method, -1).getParameterType();
			if (Future.class.isAssignableFrom(result)
					|| ReactiveAdapterRegistry.getSharedInstance().getAdapter(result) != null) {
				return new Obstacle(
						"it suspends, and the work behind its " + result.getSimpleName() + " goes on after that",
						"Return a Flow from a function that does not suspend, or await the result inside the function.");
			}
		}
		if (isLazy(method.getReturnType())) {
			return new Obstacle(
					"the work behind its " + method.getReturnType().getSimpleName() + " runs after the call, unguarded",
					"Collect the result inside the method, or return a plain Flux.");
		}
		return ResultTracker.lacksReactor(method.getReturnType())
				? new Obstacle("a reactive return type needs reactor-core", "Add io.projectreactor:reactor-core.")
				: KeyCheck.obstacle(method, type);
	}

	private static boolean isLazy(Class<?> result) {
		return BaseStream.class.isAssignableFrom(result) || List
			.of("reactor.core.publisher.ParallelFlux", "reactor.core.publisher.ConnectableFlux",
					"kotlin.sequences.Sequence")
			.contains(result.getName());
	}

	static boolean isInjectionPoint(Method method) {
		return Coverage.hasAnnotation(method, "org.springframework.beans.factory.annotation.Autowired",
				"org.springframework.beans.factory.annotation.Value", "jakarta.inject.Inject",
				"jakarta.annotation.Resource")
				|| ClassUtils.getAllInterfacesForClassAsSet(method.getDeclaringClass())
					.stream()
					.anyMatch((callback) -> List.of(callback.getInterfaces()).contains(Aware.class)
							&& ClassUtils.hasMethod(callback, method));
	}

}
