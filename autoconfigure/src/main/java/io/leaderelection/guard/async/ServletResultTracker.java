package io.leaderelection.guard.async;

import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;

import io.leaderelection.NotLeaderException;
import io.leaderelection.election.concurrent.Threads;
import io.leaderelection.election.rules.Urgency;
import io.leaderelection.election.scope.WorkPermit;
import org.jspecify.annotations.Nullable;

import org.springframework.util.ObjectUtils;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.context.request.RequestAttributes;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.async.AsyncWebRequest;
import org.springframework.web.context.request.async.CallableProcessingInterceptor;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.context.request.async.DeferredResultProcessingInterceptor;
import org.springframework.web.context.request.async.WebAsyncManager;
import org.springframework.web.context.request.async.WebAsyncTask;
import org.springframework.web.context.request.async.WebAsyncUtils;
import org.springframework.web.servlet.mvc.method.annotation.ResponseBodyEmitter;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;

/**
 * Follows Spring MVC's own asynchronous results. They cannot be copied, and their
 * callbacks are the application's, so the request's interceptors report on them.
 */
public final class ServletResultTracker {

	private ServletResultTracker() {
	}

	/** Returns what the handler's caller gets in its place. */
	public static Object follow(Object value, Class<?> expected, GuardedCall call) {
		RequestAttributes request = RequestContextHolder.getRequestAttributes();
		ServedRequest served = servedByThisThread();
		WebAsyncManager async = asyncOf(request);
		if (request == null || served == null || async == null) {
			return value;
		}
		if (value instanceof StreamingResponseBody body && served.isRead()
				&& expected.isAssignableFrom(StreamingResponseBody.class)) {
			EndingBody ending = new EndingBody(body, served);
			new Task(call, ending).follow(request, async);
			return ending;
		}
		if (value instanceof Callable || value instanceof WebAsyncTask || value instanceof StreamingResponseBody) {
			new Task(call, null).follow(request, async);
		}
		else if (value instanceof DeferredResult || value instanceof ResponseBodyEmitter) {
			new Answer(call, value, served).follow(request, async);
		}
		return value;
	}

	/** Says whether this thread serves a read. */
	public static boolean endWithRequestIfRead(GuardedCall call) {
		ServedRequest served = servedByThisThread();
		WebAsyncManager async = asyncOf(RequestContextHolder.getRequestAttributes());
		AsyncWebRequest exchange = (async != null) ? async.getAsyncWebRequest() : null;
		if (served == null || !served.isRead() || exchange == null) {
			return false;
		}
		exchange.addCompletionHandler(() -> {
			if (!call.isCutShort()) {
				call.end(null);
			}
		});
		return true;
	}

	private static @Nullable WebAsyncManager asyncOf(@Nullable RequestAttributes request) {
		return (request != null && request.getAttribute(WebAsyncUtils.WEB_ASYNC_MANAGER_ATTRIBUTE,
				RequestAttributes.SCOPE_REQUEST) instanceof WebAsyncManager async) ? async : null;
	}

	public static @Nullable ServedRequest servedByThisThread() {
		return ServedServletRequest.ofThisThread();
	}

	private static void afterDispatch(RequestAttributes request, Object owner, Runnable code) {
		request.registerDestructionCallback(ObjectUtils.identityToString(owner), code, RequestAttributes.SCOPE_REQUEST);
	}

	private static void end(GuardedCall call, @Nullable Object result) {
		Throwable failure = (result instanceof Throwable thrown) ? thrown : null;
		if (call.isCutShort()) {
			RuntimeException late = call.cutShort(failure);
			call.end(late);
			throw late;
		}
		call.end(failure);
		if (failure instanceof NotLeaderException && call.failure(failure) instanceof NotLeaderException own) {
			throw own;
		}
	}

	/**
	 * Code that Spring runs on its executor. The thread is counted for as long as that
	 * takes, so the call only has to cover the wait for it.
	 */
	private static final class Task implements CallableProcessingInterceptor {

		private final GuardedCall call;

		/** Present if a drain ends it. */
		private final @Nullable EndingBody stream;

		private boolean submitted;

		private volatile @Nullable WorkPermit thread;

		Task(GuardedCall call, @Nullable EndingBody stream) {
			this.call = call;
			this.stream = stream;
		}

		void follow(RequestAttributes request, WebAsyncManager async) {
			EndingBody body = this.stream;
			if (body != null) {
				this.call.goOnUntilDrain((urgency) -> {
					body.end();
					Optional.ofNullable(this.thread).ifPresent(this.call.work()::interrupt);
					this.call.end((urgency == Urgency.DRAIN) ? null : this.call.cutShort(null));
				});
			}
			else {
				this.call.goOn((urgency) -> this.call.end(this.call.cutShort(null)));
			}
			async.registerCallableInterceptor(this, this);
			afterDispatch(request, this, () -> {
				if (!this.submitted) {
					this.call.end(null);
				}
			});
		}

		@Override
		public <T> void beforeConcurrentHandling(NativeWebRequest request, Callable<T> task) {
			this.submitted = true;
		}

		@Override
		public <T> void preProcess(NativeWebRequest request, Callable<T> task) {
			this.thread = this.call.adoptThisThread();
			if (this.thread == null || this.call.isCutShort()) {
				leaveThread();
				throw this.call.cutShort(null);
			}
		}

		@Override
		public <T> void postProcess(NativeWebRequest request, Callable<T> task, @Nullable Object result) {
			try {
				end(this.call, result);
				if (this.stream != null && this.stream.mustBreak()) {
					throw this.call.cutShort((result instanceof Throwable thrown) ? thrown : null);
				}
			}
			finally {
				leaveThread();
			}
		}

		private void leaveThread() {
			Optional.ofNullable(this.thread).ifPresent(WorkPermit::close);
		}

		@Override
		public <T> void afterCompletion(NativeWebRequest request, Callable<T> task) {
			this.call.end(null);
		}

	}

	/**
	 * A response that the application's own threads finish. Once the request has ended in
	 * any other way, Spring drops what they report.
	 */
	private static final class Answer implements DeferredResultProcessingInterceptor {

		private final GuardedCall call;

		/** A {@code DeferredResult} or an emitter. */
		private final Object value;

		private final ServedRequest served;

		/** What Spring waits for, even behind an emitter. */
		private final CompletableFuture<DeferredResult<?>> awaited = new CompletableFuture<>();

		private volatile boolean drained;

		Answer(GuardedCall call, Object value, ServedRequest served) {
			this.call = call;
			this.value = value;
			this.served = served;
		}

		void follow(RequestAttributes request, WebAsyncManager async) {
			if (this.served.isRead()) {
				this.call.goOnUntilDrain(this::endRead);
			}
			else {
				this.call.goOn(this::endWrite);
			}
			async.registerDeferredResultInterceptor(this, this);
			// Spring's own handlers come later, and their result looks like the work's.
			AsyncWebRequest exchange = async.getAsyncWebRequest();
			if (exchange != null) {
				exchange.addTimeoutHandler(() -> loseSight(null));
				exchange.addErrorHandler(this::loseSight);
				exchange.addCompletionHandler(() -> loseSight(null));
			}
			afterDispatch(request, this, () -> {
				if (!this.awaited.isDone()) {
					loseSight(null);
				}
			});
		}

		// Not through the emitter. A slow client can hold its lock, and its send() would
		// throw at a write that is finishing, before its callbacks have unlisted it.
		private void endRead(Urgency urgency) {
			Throwable failure = this.call.cutShort(null);
			this.drained = urgency == Urgency.DRAIN;
			this.call.end(this.drained ? null : failure);
			Threads.then(this.awaited, (result) -> {
				if (this.drained && this.value instanceof SseEmitter && !result.isSetOrExpired()) {
					this.served.declareEvents();
					result.setResult(null);
				}
				else {
					result.setErrorResult(failure);
				}
			});
		}

		private void endWrite(Urgency urgency) {
			// Failing a DeferredResult drops the work's own result, by which a drain sees
			// the end. But an emitter may be endless.
			if (urgency == Urgency.LOSS || this.value instanceof ResponseBodyEmitter) {
				Throwable failure = this.call.cutShort(null);
				this.call.endUnknown(failure, UnknownEnds.Cause.WRITE_LOST);
				Threads.then(this.awaited, (result) -> result.setErrorResult(failure));
			}
		}

		private void loseSight(@Nullable Throwable failure) {
			if (this.served.isRead()) {
				this.call.end(failure);
			}
			else {
				this.call.endUnknown(failure, UnknownEnds.Cause.WRITE_ENDED);
			}
		}

		@Override
		public <T> void beforeConcurrentHandling(NativeWebRequest request, DeferredResult<T> result) {
			this.awaited.complete(result);
		}

		@Override
		public <T> void postProcess(NativeWebRequest request, DeferredResult<T> deferred, @Nullable Object result) {
			// The term may have been handed over since, which cuts nothing short.
			if (!this.drained) {
				end(this.call, result);
			}
		}

	}

}
