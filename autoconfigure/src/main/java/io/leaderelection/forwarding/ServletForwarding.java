package io.leaderelection.forwarding;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import java.util.function.Supplier;

import io.leaderelection.NotLeaderException;
import io.leaderelection.guard.web.Forwardable;
import io.micrometer.observation.Observation;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.jspecify.annotations.Nullable;

/**
 * Forwards in Spring MVC. A request first takes its usual course, through authentication
 * to the guard. This filter is outside all that, so that the client gets the owner's
 * answer without what the filters here would add.
 */
final class ServletForwarding implements Filter {

	private final Supplier<Forwarder> forwarder;

	/**
	 * A few of the container's threads wait themselves, which saves changes of thread.
	 */
	private final Semaphore spareThreads = new Semaphore(4);

	/** Takes a supplier, since filters are made before all other beans. */
	ServletForwarding(Supplier<Forwarder> forwarder) {
		this.forwarder = forwarder;
	}

	@Override
	public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
			throws IOException, ServletException {
		if (request.getDispatcherType() == DispatcherType.REQUEST) {
			Visit visit = new Visit(
					new RecordedServletRequest((HttpServletRequest) request, this.forwarder.get().maxBody()),
					(HttpServletResponse) response);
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

	private final class Visit implements Forwardable {

		private final RecordedServletRequest request;

		private final HttpServletResponse response;

		private final String path;

		private final @Nullable Observation observation = ServletForwarding.this.forwarder.get().currentObservation();

		private boolean atFirstHandler;

		private @Nullable NotLeaderException refusal;

		private @Nullable KeptRequest kept;

		private volatile boolean broken;

		Visit(RecordedServletRequest request, HttpServletResponse response) {
			this.request = request;
			this.response = response;
			this.path = request.getRequestURI();
		}

		@Override
		public boolean takeOver(NotLeaderException refusal) {
			if (this.atFirstHandler) {
				this.refusal = refusal;
				// Now, since the dispatcher deletes uploads as it returns. The receiver
				// reads the body too, or its refusal could be lost in a reset.
				this.kept = this.request.keep().orElse(null);
			}
			return this.atFirstHandler;
		}

		// The refusal of a publisher or a future arrives in a second dispatch.
		void dispatch(HttpServletRequest current, ServletResponse wrapped, FilterChain chain)
				throws IOException, ServletException {
			if (this.broken) {
				// Makes the container break the connection, so that half a body is not
				// taken for the whole.
				throw new IOException(Answer.CUT_SHORT);
			}
			this.atFirstHandler = this.path.equals(current.getRequestURI());
			chain.doFilter(current, wrapped);
			NotLeaderException refused = this.refusal;
			if (refused != null && !this.response.isCommitted()) {
				forward(refused);
			}
		}

		@SuppressWarnings("FutureReturnValueIgnored") // The request may have ended.
		private void forward(NotLeaderException refused) {
			Forwarder forwarder = ServletForwarding.this.forwarder.get();
			ServletRelay relay = new ServletRelay(this.request, this.response, forwarder.threads());
			Function<Executor, CompletableFuture<Void>> passOn = (thread) -> relay.write(forwarder.answer(this.kept,
					refused, this.request.getHeader(Headers.FORWARDED), this.observation, thread));
			CompletableFuture<Void> done = onThisThreadIfSpare(passOn);
			if (done == null || !done.isDone() || done.isCompletedExceptionally()) {
				AsyncContext async = this.request.startAsync(this.request, this.response);
				async.setTimeout(0);
				async.addListener(relay);
				((done != null) ? done : passOn.apply(forwarder.threads())).thenRun(async::complete)
					.exceptionally((failure) -> {
						this.broken = true;
						async.dispatch();
						return null;
					});
			}
			this.kept = null;
		}

		private @Nullable CompletableFuture<Void> onThisThreadIfSpare(
				Function<Executor, CompletableFuture<Void>> passOn) {
			if (!this.request.isAsyncSupported()) {
				CompletableFuture<Void> done = passOn.apply(Runnable::run);
				done.join();
				return done;
			}
			if (!ServletForwarding.this.spareThreads.tryAcquire()) {
				return null;
			}
			try {
				return passOn.apply(Runnable::run);
			}
			finally {
				ServletForwarding.this.spareThreads.release();
			}
		}

	}

}
