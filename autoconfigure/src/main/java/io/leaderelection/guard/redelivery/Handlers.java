package io.leaderelection.guard.redelivery;

import java.util.Objects;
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
		if (handlerOf(target) != null) {
			divertIn(target, (refusal) -> {
				throw refusal;
			});
		}
	}

	/** Gives the target an error handler that leaves all but refusals as they were. */
	static void divertIn(@Nullable Object target, OnRefusal onRefusal) {
		Class<?> type = (target != null) ? new DirectFieldAccessor(target).getPropertyType(FIELD) : null;
		if (target == null || type == null || !type.isInterface()) {
			return;
		}
		Object own = handlerOf(target);
		new DirectFieldAccessor(target).setPropertyValue(FIELD,
				around(type, Objects.requireNonNullElseGet(own, Object::new), (call) -> {
					Throwable failure = argument(call, Throwable.class).orElse(null);
					if (failure != null && CallAdmission.isRefusal(failure)) {
						onRefusal.accept(failure);
						return null;
					}
					if (failure != null && own == null) {
						throw failure;
					}
					return call.proceed();
				}));
	}

	private static @Nullable Object handlerOf(@Nullable Object target) {
		DirectFieldAccessor fields = (target != null) ? new DirectFieldAccessor(target) : null;
		return (fields != null && fields.isReadableProperty(FIELD)) ? fields.getPropertyValue(FIELD) : null;
	}

	/** A proxy, since the handlers' interfaces differ between versions. */
	static <T> T around(Class<T> type, Object handler, MethodInterceptor advice) {
		ProxyFactory proxy = new ProxyFactory(type, advice);
		proxy.setTarget(handler);
		return type.cast(proxy.getProxy(type.getClassLoader()));
	}

	static <T> Optional<T> argument(MethodInvocation call, Class<T> type) {
		return Stream.of(call.getArguments()).filter(type::isInstance).map(type::cast).findFirst();
	}

	interface OnRefusal {

		void accept(Throwable refusal) throws Throwable;

	}

}
