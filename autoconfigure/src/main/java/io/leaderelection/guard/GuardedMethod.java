package io.leaderelection.guard;

import java.lang.reflect.Method;
import java.lang.reflect.Proxy;

import org.jspecify.annotations.Nullable;
import org.springframework.core.ReactiveAdapter;
import org.springframework.util.ClassUtils;

/**
 * What the guard works out once for a method, so that a call need not.
 *
 * @param name for the log
 * @param shortName for meters and traces
 * @param adapter present if the method is declared to return a publisher
 */
record GuardedMethod(String name, String shortName, Class<?> returnType, @Nullable ReactiveAdapter adapter) {

	static GuardedMethod of(Method method, Class<?> targetClass) {
		// A generated class has another name in every process.
		boolean generated = Proxy.isProxyClass(targetClass) || ClassUtils.isLambdaClass(targetClass);
		Class<?> owner = generated ? method.getDeclaringClass() : ClassUtils.getUserClass(targetClass);
		return new GuardedMethod(owner.getName() + "." + method.getName() + "()",
				ClassUtils.getShortName(owner) + "." + method.getName(), method.getReturnType(),
				LeaderOnlyPlacement.reactiveAdapter(method.getReturnType()));
	}

}
