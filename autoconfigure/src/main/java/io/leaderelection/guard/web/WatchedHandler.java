package io.leaderelection.guard.web;

import java.lang.reflect.Method;
import java.util.Objects;
import java.util.function.Predicate;

import io.leaderelection.NotLeaderException;
import org.aopalliance.intercept.MethodInterceptor;
import org.jspecify.annotations.Nullable;

import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.web.method.HandlerMethod;

/**
 * A handler for one request, which tells when it is refused. If its key comes from its
 * arguments, the refusal is thrown inside WebFlux's adapter, which gives it to a
 * catch-all {@code @ExceptionHandler} and shows it to nobody else.
 */
final class WatchedHandler extends HandlerMethod {

	// It shares the handler's parameters, whose annotations are slow to read again.
	private WatchedHandler(HandlerMethod handler, Object proxy) {
		super(handler, proxy, false);
	}

	/**
	 * Wraps a handler.
	 * @param check may refuse the call
	 * @param onRefusal says whether to keep the refusal from the application's handlers
	 */
	static HandlerMethod of(HandlerMethod handler, @Nullable Check check, Predicate<NotLeaderException> onRefusal) {
		Object bean = handler.createWithResolvedBean().getBean();
		ProxyFactory proxy = new ProxyFactory(bean);
		proxy.setProxyTargetClass(true);
		proxy.addAdvice((MethodInterceptor) (call) -> {
			try {
				if (check != null && isSame(call.getMethod(), handler.getMethod())) {
					check.before(Objects.requireNonNullElse(AopProxyUtils.getSingletonTarget(bean), bean),
							call.getArguments());
				}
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
		return new WatchedHandler(handler, proxy.getProxy(bean.getClass().getClassLoader()));
	}

	// A proxy may be called by an interface's declaration.
	private static boolean isSame(Method called, Method handler) {
		return called.getName().equals(handler.getName()) && called.getParameterCount() == handler.getParameterCount();
	}

	interface Check {

		void before(Object target, @Nullable Object[] arguments);

	}

}
