package io.leaderelection.forwarding;

import java.io.IOException;
import java.io.OutputStream;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

import io.leaderelection.NotLeaderException;
import io.leaderelection.forwarding.Reception.Arrival;
import io.leaderelection.forwarding.http.Answer;
import io.leaderelection.guard.CallAdmission;
import io.leaderelection.guard.web.Forwardable;
import io.micrometer.observation.Observation;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.jspecify.annotations.Nullable;

import org.springframework.web.servlet.HandlerMapping;

/**
 * Forwards in Spring MVC. A request first takes its usual course, through authentication
 * to the guard. This filter is outside all that, so that the client gets the owner's
 * answer without what the filters here would add.
 *
 * @param forwarder a supplier, since filters are made before all other beans
 */
record ServletForwarding(Supplier<Forwarder> forwarder, CallAdmission admission) implements Filter {

	@Override
	public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
			throws IOException, ServletException {
		if (request.getDispatcherType() == DispatcherType.REQUEST) {
			Visit visit = new Visit((HttpServletRequest) request, (HttpServletResponse) response);
			request.setAttribute(Forwardable.ATTRIBUTE, visit);
			visit.dispatch(visit.request, response, chain);
		}
		else if (request.getAttribute(Forwardable.ATTRIBUTE) instanceof Visit visit) {
			visit.dispatch((HttpServletRequest) request, response, chain);
		}
		else {
			chain.doFilter(request, response);
		}
	}

	private final class Visit implements Forwardable, AsyncListener {

		private final Forwarder forwarder = ServletForwarding.this.forwarder.get();

		private final @Nullable Observation observation = this.forwarder.currentObservation();

		private final RecordedServletRequest request;

		private final HttpServletResponse response;

		private final Recording body;

		/** Present if another replica has sent it, so that it goes no further. */
		private final @Nullable Arrival arrival;

		private final String path;

		private boolean atFirstHandler;

		private @Nullable NotLeaderException refusal;

		private @Nullable KeptRequest kept;

		private @Nullable ServletRelay relay;

		Visit(HttpServletRequest request, HttpServletResponse response) {
			this.arrival = (Arrival) request.getAttribute(Arrival.ATTRIBUTE);
			this.body = this.forwarder.newRecording(request.getContentLengthLong());
			this.request = new RecordedServletRequest(request, this.body);
			this.response = response;
			this.path = request.getRequestURI();
			this.body.onlyWhile(() -> this.arrival == null && Forwarder
				.mayBeRefused(request.getAttribute(HandlerMapping.BEST_MATCHING_HANDLER_ATTRIBUTE), admission()));
		}

		@Override
		public boolean takeOver(NotLeaderException refusal) {
			if (this.atFirstHandler) {
				this.refusal = refusal;
				// Now, since the dispatcher deletes uploads as it returns.
				this.kept = (this.arrival == null) ? this.request.keep() : null;
			}
			return this.atFirstHandler;
		}

		// The refusal of a publisher or a future arrives in a second dispatch.
		void dispatch(HttpServletRequest current, ServletResponse wrapped, FilterChain chain)
				throws IOException, ServletException {
			if (this.relay != null) {
				// Makes the container break the connection, so that half a body is not
				// taken for the whole.
				throw new IOException(Forwarder.CUT_SHORT);
			}
			this.atFirstHandler = this.path.equals(current.getRequestURI());
			CompletableFuture<Answer> coming = null;
			try {
				chain.doFilter(current, wrapped);
				NotLeaderException refused = this.refusal;
				coming = (refused != null && !this.response.isCommitted()) ? answer(refused) : null;
			}
			finally {
				if (coming == null) {
					releaseAtEnd();
				}
			}
			if (coming != null) {
				this.relay = new ServletRelay(this.request, this.response, this.forwarder.threads());
				this.relay.write(coming);
			}
		}

		private CompletableFuture<Answer> answer(NotLeaderException refused) throws IOException {
			if (this.kept != null) {
				return this.forwarder.answer(this.kept, refused.key().orElse(null), this.observation);
			}
			// Unread, the body could make a reset overtake the proof.
			if (!this.request.getInputStream().isFinished()) {
				this.request.getInputStream().transferTo(OutputStream.nullOutputStream());
			}
			return CompletableFuture
				.completedFuture((this.arrival != null) ? this.arrival.refusal() : Forwarder.refusal());
		}

		private void releaseAtEnd() {
			// The refusal may still come.
			if (this.request.isAsyncStarted() && this.body.obstacle() == null) {
				this.request.getAsyncContext().addListener(this);
			}
			else {
				this.body.release();
			}
		}

		@Override
		public void onComplete(AsyncEvent event) {
			this.body.release();
		}

		@Override
		public void onError(AsyncEvent event) {
		}

		@Override
		public void onTimeout(AsyncEvent event) {
		}

		@Override
		public void onStartAsync(AsyncEvent event) {
		}

	}

}
