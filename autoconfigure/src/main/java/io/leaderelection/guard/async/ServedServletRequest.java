package io.leaderelection.guard.async;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.jspecify.annotations.Nullable;

import org.springframework.http.HttpHeaders;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;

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
				return new ServedServletRequest(request.getMethod(), request.getHeader(HttpHeaders.ACCEPT), response);
			}
		}
		return null;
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
