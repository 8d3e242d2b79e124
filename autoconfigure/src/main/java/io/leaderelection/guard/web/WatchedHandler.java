package io.leaderelection.guard.web;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.function.Predicate;
import java.util.stream.Stream;

import io.leaderelection.NotLeaderException;
import io.leaderelection.guard.Coverage;
import org.aopalliance.intercept.MethodInterceptor;

import org.springframework.aop.framework.ProxyFactory;
import org.springframework.context.MessageSource;
import org.springframework.core.KotlinDetector;
import org.springframework.util.ReflectionUtils;
import org.springframework.web.method.HandlerMethod;

/**
 * A handler for one request, which tells when it is refused. If its key comes from its
 * arguments, the refusal is thrown inside WebFlux's adapter, which gives it to a
 * catch-all {@code @ExceptionHandler} and shows it to nobody else.
 */
final class WatchedHandler extends HandlerMethod {

	private WatchedHandler(Object bean, Method method, MessageSource messages) {
		super(bean, method, messages);
	}

	/**
	 * Whether a proxy can stand in for the controller. A suspending function fails in its
	 * result, which needs no watching.
	 */
	static boolean canWatch(HandlerMethod handler) {
		Class<?> type = handler.getBeanType();
		return !Modifier.isFinal(type.getModifiers()) && !KotlinDetector.isSuspendingFunction(handler.getMethod())
				&& Stream.of(type.getDeclaredConstructors())
					.anyMatch((made) -> !Modifier.isPrivate(made.getModifiers()))
				&& Stream.of(ReflectionUtils.getAllDeclaredMethods(type))
					.filter((method) -> method.getDeclaringClass() != Object.class
							&& (method.equals(handler.getMethod()) || method.getAnnotations().length > 0))
					.allMatch((method) -> (method.getModifiers() & (Modifier.FINAL | Modifier.PRIVATE)) == 0
							&& Coverage.canOverride(type, method));
	}

	/**
	 * Wraps a handler.
	 * @param onRefusal says whether to keep the refusal from the application's handlers
	 */
	static HandlerMethod of(HandlerMethod handler, MessageSource messages, Predicate<NotLeaderException> onRefusal) {
		Object bean = handler.createWithResolvedBean().getBean();
		ProxyFactory proxy = new ProxyFactory(bean);
		proxy.setProxyTargetClass(true);
		proxy.addAdvice((MethodInterceptor) (call) -> {
			try {
				return call.proceed();
			}
			catch (NotLeaderException ex) {
				Class<?> type = call.getMethod().getReturnType();
				if (onRefusal.test(ex) && (type == void.class || !type.isPrimitive())) {
					return null;
				}
				throw ex;
			}
		});
		return new WatchedHandler(proxy.getProxy(bean.getClass().getClassLoader()), handler.getMethod(), messages)
			.createWithValidateFlags();
	}

}
