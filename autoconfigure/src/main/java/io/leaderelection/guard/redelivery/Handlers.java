package io.leaderelection.guard.redelivery;

import java.util.Optional;
import java.util.stream.Stream;

import io.leaderelection.guard.CallAdmission;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.DirectFieldAccessor;

/**
 * Keeps refusals from the application's error handlers, which take whatever they are
 * given for a bad message.
 */
final class Handlers {

	private static final String FIELD = "errorHandler";

	private Handlers() {
	}

	/** Has the target's own error handler, if it has one, throw a refusal on. */
	static void bypassIn(@Nullable Object target) {
		if (target == null) {
			return;
		}
		DirectFieldAccessor fields = new DirectFieldAccessor(target);
		Object handler = fields.isReadableProperty(FIELD) ? fields.getPropertyValue(FIELD) : null;
		Class<?> type = fields.getPropertyType(FIELD);
		if (handler != null && type != null && type.isInterface()) {
			fields.setPropertyValue(FIELD, around(type, handler, (call) -> {
				Optional<Throwable> refusal = refusalIn(call);
				if (refusal.isPresent()) {
					throw refusal.get();
				}
				return call.proceed();
			}));
		}
	}

	/** A proxy, since the handlers' interfaces differ between versions. */
	static <T> T around(Class<T> type, Object handler, MethodInterceptor advice) {
		ProxyFactory proxy = new ProxyFactory(type, advice);
		proxy.setTarget(handler);
		return type.cast(proxy.getProxy(type.getClassLoader()));
	}

	static Optional<Throwable> refusalIn(MethodInvocation call) {
		return argument(call, Throwable.class).filter(CallAdmission::isRefusal);
	}

	static <T> Optional<T> argument(MethodInvocation call, Class<T> type) {
		return Stream.of(call.getArguments()).filter(type::isInstance).map(type::cast).findFirst();
	}

}
