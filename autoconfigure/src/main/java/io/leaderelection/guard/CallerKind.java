package io.leaderelection.guard;

import java.lang.reflect.Method;
import java.util.stream.Stream;

import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.stereotype.Controller;

/**
 * Who calls a method. A request must hear that it was refused, since silence would be an
 * empty 200. Others are skipped quietly. Spring Web is named, as it may be absent.
 */
public enum CallerKind {

	REQUESTS, OTHERS,

	/** As for a scheduled method that can be triggered over HTTP too. */
	BOTH;

	private static final String WEB = "org.springframework.web.";

	static final String REQUEST_MAPPING = WEB + "bind.annotation.RequestMapping";

	static final String EXCEPTION_HANDLER = WEB + "bind.annotation.ExceptionHandler";

	public static CallerKind of(Method method, Class<?> type) {
		if (!isControllerMethod(method, type) && !isHandlerFunction(method)) {
			return OTHERS;
		}
		return isCalledBySpring(method) ? BOTH : REQUESTS;
	}

	static boolean isCalledBySpring(Method method) {
		return Coverage.hasAnnotation(method, "org.springframework.scheduling.annotation.Scheduled",
				"org.springframework.context.event.EventListener");
	}

	private static boolean isControllerMethod(Method method, Class<?> type) {
		return AnnotatedElementUtils.hasAnnotation(type, Controller.class)
				&& Coverage.hasAnnotation(method, REQUEST_MAPPING, WEB + "service.annotation.HttpExchange",
						WEB + "bind.annotation.ModelAttribute", WEB + "bind.annotation.InitBinder");
	}

	private static boolean isHandlerFunction(Method method) {
		return Stream.of(method.getParameterTypes())
			.map(Class::getName)
			.anyMatch((name) -> name.startsWith(WEB) && name.endsWith(".ServerRequest"));
	}

	/** Whether the call that this thread is making serves a request. */
	boolean isRequest() {
		// WebFlux keeps no request in the thread, so only the stack can tell.
		return this == REQUESTS || (this == BOTH && StackWalker.getInstance()
			.walk((frames) -> frames.anyMatch((frame) -> frame.getClassName().startsWith(WEB))));
	}

}
