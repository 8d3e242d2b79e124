package io.leaderelection.guard.web;

import java.io.IOException;

import io.leaderelection.guard.CallAdmission;
import io.leaderelection.guard.origin.Origin;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletResponse;

import org.springframework.core.Ordered;

/**
 * Marks a request's thread, and answers 503 for a refusal that no dispatcher saw, as in a
 * filter.
 */
public final class ServletRequests implements Filter, Ordered {

	private final CallAdmission admission;

	public ServletRequests(CallAdmission admission) {
		this.admission = admission;
	}

	/** Inside forwarding and the observation, and outside security. */
	@Override
	public int getOrder() {
		return Ordered.HIGHEST_PRECEDENCE + 10;
	}

	@Override
	public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
			throws IOException, ServletException {
		if (!this.admission.isInUse()) {
			chain.doFilter(request, response);
			return;
		}
		try (Origin.Visit ignored = Origin.THIS_REPLICA.enter()) {
			chain.doFilter(request, response);
		}
		catch (ServletException | RuntimeException ex) {
			if (!CallAdmission.isRefusal(ex) || response.isCommitted()) {
				throw ex;
			}
			ServletRefusals.refuse(request, (HttpServletResponse) response);
		}
	}

}
