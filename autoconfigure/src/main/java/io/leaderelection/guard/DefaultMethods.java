package io.leaderelection.guard;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.stream.Stream;

import org.jspecify.annotations.Nullable;

import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.support.AopUtils;

/**
 * Runs the JDK's default methods, such as {@code Function.andThen}, on the proxy. On the
 * bean behind it, they would call its guarded methods unchecked.
 */
final class DefaultMethods {

	private DefaultMethods() {
	}

	static boolean include(Method method, Class<?> type) {
		Method specific = AopUtils.getMostSpecificMethod(method, type);
		return isTheJdks(specific) && Stream.of(specific.getDeclaringClass().getMethods())
			.filter((other) -> Modifier.isAbstract(other.getModifiers()))
			.anyMatch((other) -> Coverage.covers(AopUtils.getMostSpecificMethod(other, type), type));
	}

	static boolean isTheJdks(Method method) {
		return method.isDefault() && method.getDeclaringClass().getName().startsWith("java.");
	}

	// Only a proxy of the JDK's own kind can be asked to run a default method.
	static @Nullable Object invoke(ProxyMethodInvocation call) throws Throwable {
		Object guarded = call.getProxy();
		Object standIn = Proxy.newProxyInstance(guarded.getClass().getClassLoader(),
				new Class<?>[] { call.getMethod().getDeclaringClass() }, (proxy, method, arguments) -> AopUtils
					.invokeJoinpointUsingReflection(guarded, method, (arguments != null) ? arguments : new Object[0]));
		return InvocationHandler.invokeDefault(standIn, call.getMethod(), call.getArguments());
	}

}
