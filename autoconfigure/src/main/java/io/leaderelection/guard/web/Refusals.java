package io.leaderelection.guard.web;

import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

import io.leaderelection.NotLeaderException;
import org.jspecify.annotations.Nullable;

import org.springframework.context.ApplicationContext;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.util.ConcurrentReferenceHashMap;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.method.ControllerAdviceBean;
import org.springframework.web.method.annotation.ExceptionHandlerMethodResolver;

/**
 * Says who answers a refused request. A catch-all {@code @ExceptionHandler} was not
 * written with it in mind, and its 500 would keep a client on the follower. So the
 * application answers only if the handler that Spring would pick names the exception.
 */
final class Refusals {

	/** Seconds. The next connection can already reach the leader. */
	static final String RETRY_AFTER = "1";

	private final Map<Site, Catcher> catchers = new ConcurrentReferenceHashMap<>();

	boolean applicationAnswers(@Nullable ApplicationContext context, @Nullable Class<?> controller) {
		return context != null && catcher(context, controller) == Catcher.NAMED;
	}

	boolean hasCatchAll(ApplicationContext context, Class<?> controller) {
		return catcher(context, controller) == Catcher.CATCH_ALL;
	}

	private Catcher catcher(ApplicationContext context, @Nullable Class<?> controller) {
		return this.catchers.computeIfAbsent(new Site(context, controller),
				(site) -> site.exceptionHandlers()
					.findFirst()
					.map((handler) -> namesTheException(handler) ? Catcher.NAMED : Catcher.CATCH_ALL)
					.orElse(Catcher.NONE));
	}

	private static boolean namesTheException(Method handler) {
		ExceptionHandler annotation = AnnotatedElementUtils.findMergedAnnotation(handler, ExceptionHandler.class);
		return List.of(handler.getParameterTypes()).contains(NotLeaderException.class)
				|| (annotation != null && List.of(annotation.value()).contains(NotLeaderException.class));
	}

	private enum Catcher {

		NONE, NAMED, CATCH_ALL

	}

	private record Site(ApplicationContext context, @Nullable Class<?> controller) {

		/** In the order in which Spring tries them. */
		Stream<Method> exceptionHandlers() {
			Stream<Class<?>> advice = ControllerAdviceBean.findAnnotatedBeans(this.context)
				.stream()
				.filter((bean) -> bean.isApplicableToBeanType(this.controller))
				.map(ControllerAdviceBean::getBeanType);
			return Stream.concat(Stream.ofNullable(this.controller), advice)
				.filter(Objects::nonNull)
				.map((type) -> new ExceptionHandlerMethodResolver(type)
					.resolveMethodByExceptionType(NotLeaderException.class))
				.filter(Objects::nonNull);
		}

	}

}
