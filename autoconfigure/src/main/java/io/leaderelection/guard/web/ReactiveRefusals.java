package io.leaderelection.guard.web;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;

import io.leaderelection.NotLeaderException;
import io.leaderelection.Term;
import io.leaderelection.guard.CallAdmission;
import io.leaderelection.guard.async.FutureTracker;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.context.ApplicationContext;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.AnnotationAwareOrderComparator;
import org.springframework.http.HttpEntity;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.util.ConcurrentReferenceHashMap;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.reactive.DispatchExceptionHandler;
import org.springframework.web.reactive.HandlerAdapter;
import org.springframework.web.reactive.HandlerResult;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebExceptionHandler;

/**
 * Answers 503 in WebFlux. That has no hook ahead of a catch-all
 * {@code @ExceptionHandler}, so this goes around the adapter that would call one.
 */
public final class ReactiveRefusals implements HandlerAdapter, DispatchExceptionHandler, Ordered {

	private final CallAdmission admission;

	private final Refusals refusals = new Refusals();

	private final Map<ApplicationContext, List<HandlerAdapter>> others = new ConcurrentReferenceHashMap<>();

	private final RefusalWatch thrown = new RefusalWatch();

	private final ApplicationContext context;

	public ReactiveRefusals(CallAdmission admission, ApplicationContext context) {
		this.admission = admission;
		this.context = context;
	}

	@Override
	public int getOrder() {
		return Ordered.HIGHEST_PRECEDENCE;
	}

	@Override
	public boolean supports(Object handler) {
		return handler instanceof HandlerMethod method && (this.admission.mayBeCalledBy(method.getBeanType())
				|| this.admission.guards(method.getMethod(), method.getBeanType()));
	}

	@Override
	public Mono<HandlerResult> handle(ServerWebExchange exchange, Object handler) {
		HandlerMethod method = (HandlerMethod) handler;
		HandlerAdapter usual = usualAdapter(contextOf(exchange), method);
		boolean applicationAnswers = this.refusals.applicationAnswers(contextOf(exchange), method.getBeanType());
		if (!this.admission.guards(method.getMethod(), method.getBeanType())) {
			return applicationAnswers ? usual.handle(exchange, method) : unguarded(exchange, method, usual);
		}
		Mono<HandlerResult> result = guarded(exchange, method, usual, applicationAnswers);
		return new ReactiveRequests.Served(exchange).isRead() ? result.doOnNext(ReactiveRefusals::answersRead) : result;
	}

	private static void answersRead(HandlerResult result) {
		Object value = result.getReturnValue();
		FutureTracker.answersRead((value instanceof HttpEntity<?> entity) ? entity.getBody() : value);
	}

	private Mono<HandlerResult> guarded(ServerWebExchange exchange, HandlerMethod method, HandlerAdapter usual,
			boolean applicationAnswers) {
		if (exchange.getAttribute(Forwardable.ATTRIBUTE) instanceof Forwardable forwardable) {
			Predicate<Throwable> takeOver = (failure) -> {
				boolean taken = failure instanceof NotLeaderException refusal && !exchange.getResponse().isCommitted()
						&& this.admission.neverAdmitted(method.getMethod(), method.getBeanType(), refusal)
						&& forwardable.takeOver(refusal);
				if (taken) {
					// Stands if a filter commits the response on the way out.
					exchange.getResponse().setStatusCode(HttpStatus.SERVICE_UNAVAILABLE);
				}
				return taken;
			};
			return guarded(exchange, method, usual, applicationAnswers, takeOver);
		}
		return applicationAnswers ? usual.handle(exchange, method)
				: guarded(exchange, method, usual, false, (failure) -> false);
	}

	/**
	 * Calls a handler that may call guarded methods. It has run, so it is never
	 * forwarded.
	 */
	private Mono<HandlerResult> unguarded(ServerWebExchange exchange, HandlerMethod method, HandlerAdapter usual) {
		if (!this.refusals.hasCatchAll(contextOf(exchange), method.getBeanType())) {
			return usual.handle(exchange, method);
		}
		AtomicBoolean refused = new AtomicBoolean();
		return this.thrown.watch(() -> usual.handle(exchange, method), refused)
			.flatMap((result) -> (refused.get() && isFailure(result)) ? refuse(exchange)
					: Mono.just(refusingLater(result, false, (failure) -> false)));
	}

	/**
	 * Calls the handler.
	 * @param takeOver offers a failure for forwarding, and says whether it was taken
	 */
	private Mono<HandlerResult> guarded(ServerWebExchange exchange, HandlerMethod method, HandlerAdapter usual,
			boolean applicationAnswers, Predicate<Throwable> takeOver) {
		return Mono.defer(() -> {
			Term term = this.admission.checkEarly(method.getMethod(), method.getBeanType());
			AtomicBoolean refused = new AtomicBoolean();
			AtomicBoolean taken = new AtomicBoolean();
			Forwardable forwardable = exchange.getAttribute(Forwardable.ATTRIBUTE);
			WatchedHandler.Check check = keyCheck(method, (forwardable != null) ? forwardable.expectedKey() : null,
					term == null);
			boolean hidden = check != null || (forwardable != null
					&& (applicationAnswers || this.refusals.hasCatchAll(contextOf(exchange), method.getBeanType())));
			HandlerMethod watched = !hidden ? method : WatchedHandler.of(method, check, (refusal) -> {
				taken.set(takeOver.test(refusal));
				return taken.get();
			});
			return this.thrown.watch(() -> usual.handle(exchange, watched), refused)
				.filter((result) -> !taken.get())
				.flatMap((result) -> (!applicationAnswers && (refused.get() || (term != null && !term.shouldContinue()))
						&& isFailure(result)) ? refuse(exchange)
								: Mono.just(refusingLater(result, applicationAnswers, takeOver)));
		}).onErrorResume((failure) -> takeOver.test(failure) ? Mono.empty() : refuseOr(null, exchange, failure));
	}

	/** Checks the key of a forwarded request now, or says how to once it is known. */
	private WatchedHandler.@Nullable Check keyCheck(HandlerMethod method,
			@Nullable Predicate<@Nullable String> expected, boolean needsArguments) {
		if (expected == null) {
			return null;
		}
		WatchedHandler.Check check = (target, arguments) -> this.admission.checkKey(method.getMethod(),
				method.getBeanType(), target, arguments, expected);
		if (needsArguments) {
			return check;
		}
		check.before(method.getBean(), new Object[0]);
		return null;
	}

	// The dispatcher can be in a child context.
	private ApplicationContext contextOf(ServerWebExchange exchange) {
		return Objects.requireNonNullElse(exchange.getApplicationContext(), this.context);
	}

	private HandlerAdapter usualAdapter(ApplicationContext context, HandlerMethod method) {
		return this.others
			.computeIfAbsent(context,
					(key) -> BeanFactoryUtils.beansOfTypeIncludingAncestors(key, HandlerAdapter.class)
						.values()
						.stream()
						.filter((adapter) -> !(adapter instanceof ReactiveRefusals))
						.sorted(AnnotationAwareOrderComparator.INSTANCE)
						.toList())
			.stream()
			.filter((adapter) -> adapter.supports(method))
			.findFirst()
			.orElseThrow(() -> new IllegalStateException("No HandlerAdapter supports " + method));
	}

	// What a handler throws at once has been caught by now. Only the result shows it.
	private static boolean isFailure(HandlerResult result) {
		return result.getHandler() instanceof HandlerMethod method
				&& method.hasMethodAnnotation(ExceptionHandler.class);
	}

	private static HandlerResult refusingLater(HandlerResult result, boolean applicationAnswers,
			Predicate<Throwable> takeOver) {
		DispatchExceptionHandler usual = result.getExceptionHandler();
		return result.setExceptionHandler((exchange, failure) -> {
			if (takeOver.test(failure)) {
				return Mono.empty();
			}
			return (applicationAnswers && usual != null) ? usual.handleError(exchange, failure)
					: refuseOr(usual, exchange, failure);
		});
	}

	/** Sees what handler functions throw. */
	@Override
	public Mono<HandlerResult> handleError(ServerWebExchange exchange, Throwable failure) {
		return (CallAdmission.isRefusal(failure) && !this.refusals.applicationAnswers(contextOf(exchange), null))
				? refuseOr(null, exchange, failure) : Mono.error(failure);
	}

	private static Mono<HandlerResult> refuseOr(@Nullable DispatchExceptionHandler usual, ServerWebExchange exchange,
			Throwable failure) {
		if (!CallAdmission.isRefusal(failure)) {
			return (usual != null) ? usual.handleError(exchange, failure) : Mono.error(failure);
		}
		// Left unhandled, it breaks the connection, so that half a body is not taken as
		// whole.
		return exchange.getResponse().isCommitted() ? Mono.error(failure) : refuse(exchange);
	}

	private static Mono<HandlerResult> refuse(ServerWebExchange exchange) {
		ServerHttpResponse response = exchange.getResponse();
		if (!response.isCommitted()) {
			response.setStatusCode(HttpStatus.SERVICE_UNAVAILABLE);
			response.getHeaders().setContentLength(0);
			response.getHeaders().set(HttpHeaders.RETRY_AFTER, Refusals.RETRY_AFTER);
			response.getHeaders().set(HttpHeaders.CONNECTION, "close");
		}
		return response.setComplete().then(Mono.empty());
	}

	/** Answers for filters, and for unguarded handlers that return guarded work. */
	public static final class Unhandled implements WebExceptionHandler, Ordered {

		@Override
		public int getOrder() {
			return Ordered.HIGHEST_PRECEDENCE;
		}

		@Override
		public Mono<Void> handle(ServerWebExchange exchange, Throwable failure) {
			return refuseOr(null, exchange, failure).then();
		}

	}

}
