package io.leaderelection.guard.web;

import io.leaderelection.NotLeaderException;
import io.leaderelection.guard.CallAdmission;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.jspecify.annotations.Nullable;

import org.springframework.core.Ordered;
import org.springframework.http.HttpHeaders;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.ModelAndView;
import org.springframework.web.servlet.support.RequestContextUtils;

/**
 * Answers 503 in Spring MVC.
 */
public final class ServletRefusals implements HandlerExceptionResolver, Ordered {

	private final Refusals refusals = new Refusals();

	private final CallAdmission admission;

	public ServletRefusals(CallAdmission admission) {
		this.admission = admission;
	}

	/** Refuses a request as soon as its handler is known. */
	public static HandlerInterceptor earlyCheck(CallAdmission admission) {
		return new HandlerInterceptor() {

			@Override
			public boolean preHandle(HttpServletRequest request, HttpServletResponse response, Object handler) {
				// An asynchronous dispatch only delivers the result of work that is done.
				if (request.getDispatcherType() != DispatcherType.ASYNC && handler instanceof HandlerMethod method
						&& admission.guards(method.getMethod(), method.getBeanType())) {
					admission.checkEarly(method.getMethod(), method.getBeanType());
				}
				return true;
			}

		};
	}

	@Override
	public int getOrder() {
		return Ordered.HIGHEST_PRECEDENCE;
	}

	@Override
	public @Nullable ModelAndView resolveException(HttpServletRequest request, HttpServletResponse response,
			@Nullable Object handler, Exception failure) {
		if (!CallAdmission.isRefusal(failure)) {
			return null;
		}
		if (response.isCommitted()) {
			// Thrown on, it makes the container break the connection. If it were handled,
			// the client would take half a body for the whole.
			throw (failure instanceof NotLeaderException refusal) ? refusal
					: new NotLeaderException("The response was cut short", failure, null, true);
		}
		if (isTakenOver(request, handler, failure)) {
			// Stands if a filter commits the response on the way out.
			response.setStatus(HttpServletResponse.SC_SERVICE_UNAVAILABLE);
			return new ModelAndView();
		}
		if (this.refusals.applicationAnswers(RequestContextUtils.findWebApplicationContext(request),
				(handler instanceof HandlerMethod method) ? method.getBeanType() : null)) {
			return null;
		}
		refuse(request, response);
		return new ModelAndView();
	}

	static void refuse(ServletRequest request, HttpServletResponse response) {
		// Not sendError(), since Spring Security may answer for the error page with 401.
		response.resetBuffer();
		response.setStatus(HttpServletResponse.SC_SERVICE_UNAVAILABLE);
		response.setContentLength(0);
		response.setHeader(HttpHeaders.RETRY_AFTER, Refusals.RETRY_AFTER);
		// HTTP/2 forbids the header.
		if (request.getProtocol().startsWith("HTTP/1")) {
			response.setHeader(HttpHeaders.CONNECTION, "close");
		}
	}

	// In a dispatch of another type, an earlier handler may have run.
	private boolean isTakenOver(HttpServletRequest request, @Nullable Object handler, Exception failure) {
		return request.getAttribute(Forwardable.ATTRIBUTE) instanceof Forwardable forwardable
				&& (request.getDispatcherType() == DispatcherType.REQUEST
						|| request.getDispatcherType() == DispatcherType.ASYNC)
				&& handler instanceof HandlerMethod method && failure instanceof NotLeaderException refusal
				&& this.admission.neverAdmitted(method.getMethod(), method.getBeanType(), refusal)
				&& forwardable.takeOver(refusal);
	}

}
