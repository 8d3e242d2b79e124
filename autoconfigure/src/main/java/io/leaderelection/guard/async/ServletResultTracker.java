package io.leaderelection.guard.async;

import java.util.concurrent.Callable;
import java.util.function.Consumer;

import io.leaderelection.NotLeaderException;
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
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;

/**
 * Follows Spring MVC's own asynchronous results. They cannot be copied, and their
 * callbacks are the application's, so the request's interceptors report on them.
 */
public final class ServletResultTracker {

	private ServletResultTracker() {
	}

	public static void follow(Object value, GuardedCall call) {
		RequestAttributes request = RequestContextHolder.getRequestAttributes();
		if (request == null || !(request.getAttribute(WebAsyncUtils.WEB_ASYNC_MANAGER_ATTRIBUTE,
				RequestAttributes.SCOPE_REQUEST) instanceof WebAsyncManager async)) {
			return;
		}
		if (value instanceof Callable || value instanceof WebAsyncTask || value instanceof StreamingResponseBody) {
			new Task(call).follow(request, async);
		}
		else if (value instanceof DeferredResult<?> result) {
			// Failing it drops the work's own result, by which a drain sees the end.
			new Answer(call).follow(request, async, Urgency.LOSS, result::setErrorResult);
		}
		else if (value instanceof ResponseBodyEmitter emitter) {
			// A stream may be endless. Its producer learns of the end when it next sends.
			new Answer(call).follow(request, async, Urgency.OVERDUE, emitter::completeWithError);
		}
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

		private boolean submitted;

		private @Nullable WorkPermit thread;

		Task(GuardedCall call) {
			this.call = call;
		}

		void follow(RequestAttributes request, WebAsyncManager async) {
			this.call.goOn((urgency) -> this.call.end(this.call.cutShort(null)));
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
			}
			finally {
				leaveThread();
			}
		}

		private void leaveThread() {
			if (this.thread != null) {
				this.thread.close();
			}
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

		private boolean awaited;

		Answer(GuardedCall call) {
			this.call = call;
		}

		/**
		 * Starts to follow it.
		 * @param failUpTo the last urgency at which the request is failed
		 */
		void follow(RequestAttributes request, WebAsyncManager async, Urgency failUpTo, Consumer<Throwable> fail) {
			this.call.goOn((urgency) -> {
				if (failUpTo.reaches(urgency)) {
					Throwable failure = this.call.cutShort(null);
					loseSight(failure);
					fail.accept(failure);
				}
			});
			async.registerDeferredResultInterceptor(this, this);
			// Spring's own handlers come later, and their result looks like the work's.
			AsyncWebRequest exchange = async.getAsyncWebRequest();
			if (exchange != null) {
				exchange.addTimeoutHandler(() -> loseSight(null));
				exchange.addErrorHandler(this::loseSight);
				exchange.addCompletionHandler(() -> loseSight(null));
			}
			afterDispatch(request, this, () -> {
				if (!this.awaited) {
					loseSight(null);
				}
			});
		}

		private void loseSight(@Nullable Throwable failure) {
			this.call.endUnknown(failure, UnknownEnds.Cause.REQUEST_ENDED);
		}

		@Override
		public <T> void beforeConcurrentHandling(NativeWebRequest request, DeferredResult<T> result) {
			this.awaited = true;
		}

		@Override
		public <T> void postProcess(NativeWebRequest request, DeferredResult<T> deferred, @Nullable Object result) {
			end(this.call, result);
		}

	}

}
