package io.leaderelection.forwarding;

import java.io.IOException;
import java.util.function.Supplier;

import io.leaderelection.forwarding.Reception.Arrival;
import io.leaderelection.forwarding.Reception.Receipt;
import io.leaderelection.forwarding.Reception.Reply;
import io.leaderelection.forwarding.http.Headers;
import io.leaderelection.guard.CallAdmission;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;

import org.springframework.web.util.WebUtils;

/**
 * Receives from other replicas in Spring MVC. It is the outermost filter, so that all
 * others see the client's request.
 */
record ServletReception(Supplier<Reception> reception, CallAdmission admission) implements Filter {

	@Override
	public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
			throws IOException, ServletException {
		HttpServletRequest received = (HttpServletRequest) request;
		String seal = received.getHeader(Marks.SEAL);
		if (seal == null && this.reception.get().sendsClientsAway() && request.getProtocol().startsWith("HTTP/1")) {
			((HttpServletResponse) response).setHeader("Connection", "close");
		}
		if (seal != null && request.getDispatcherType() == DispatcherType.REQUEST) {
			receive(this.reception.get().receive(seal), received, (HttpServletResponse) response, chain);
		}
		else if (request.getAttribute(Arrival.ATTRIBUTE) instanceof Arrival arrival
				&& WebUtils.getNativeRequest(request, RestoredServletRequest.class) == null) {
			restore(arrival.envelope(), received, (HttpServletResponse) response, chain);
		}
		else if (received.getHeader(Unsealed.FORWARDED) != null) {
			Headers headers = Marks.removeFrom(RecordedServletRequest.headersOf(received));
			chain.doFilter(new RestoredServletRequest(received, (HttpServletResponse) response,
					RecordedServletRequest.originOf(received), headers), response);
		}
		else {
			chain.doFilter(request, response);
		}
	}

	private void receive(Receipt receipt, HttpServletRequest request, HttpServletResponse response, FilterChain chain)
			throws IOException, ServletException {
		if (receipt instanceof Arrival arrival) {
			request.setAttribute(Arrival.ATTRIBUTE, arrival);
			this.admission.expectKey(arrival::agreesOn);
			try {
				restore(arrival.envelope(), request, response, chain);
			}
			finally {
				this.admission.expectKey(null);
			}
		}
		else if (receipt instanceof Reply reply) {
			response.setStatus(reply.answer().status());
			reply.answer().headers().forEach(response::addHeader);
		}
	}

	private static void restore(Envelope envelope, HttpServletRequest request, HttpServletResponse response,
			FilterChain chain) throws IOException, ServletException {
		RestoredServletRequest restored = new RestoredServletRequest(request, response, envelope.origin(),
				envelope.restore(RecordedServletRequest.headersOf(request)));
		chain.doFilter(restored, restored.response());
	}

}
