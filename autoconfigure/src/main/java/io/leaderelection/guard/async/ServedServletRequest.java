package io.leaderelection.guard.async;

import java.util.Set;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.jspecify.annotations.Nullable;

import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;
import org.springframework.web.servlet.HandlerMapping;

/**
 * A request of Spring MVC. It keeps what it needs, since a container reuses its objects.
 */
record ServedServletRequest(String method, @Nullable String accept,
		HttpServletResponse response) implements ServedRequest {

	static @Nullable ServedRequest ofThisThread() {
		if (RequestContextHolder.getRequestAttributes() instanceof ServletRequestAttributes current) {
			HttpServletResponse response = current.getResponse();
			if (response != null) {
				HttpServletRequest request = current.getRequest();
				return new ServedServletRequest(request.getMethod(), acceptable(request), response);
			}
		}
		return null;
	}

	/** The response gets its type only with the first item, but the mapping may tell. */
	private static @Nullable String acceptable(HttpServletRequest request) {
		Object produced = request.getAttribute(HandlerMapping.PRODUCIBLE_MEDIA_TYPES_ATTRIBUTE);
		return Set.of(MediaType.TEXT_EVENT_STREAM).equals(produced) ? EVENTS : request.getHeader(HttpHeaders.ACCEPT);
	}

	@Override
	public @Nullable String contentType() {
		try {
			return this.response.getContentType();
		}
		catch (IllegalStateException recycled) {
			// A subscription can outlive the request that began it.
			return null;
		}
	}

	@Override
	public void declareEvents() {
		if (!this.response.isCommitted()) {
			this.response.setContentType(EVENTS);
		}
	}

}
