package io.leaderelection.guard.async;

import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

import io.leaderelection.NotLeaderException;
import io.leaderelection.election.concurrent.Threads;
import io.leaderelection.election.rules.Urgency;
import org.jspecify.annotations.Nullable;

/**
 * Counts a call until its future completes. Cancelling a future stops no code, and hides
 * when that code ends. So the guard never touches the work's future, and the caller gets
 * a copy to cancel or time out.
 */
public final class FutureTracker {

	private static final long POLL_MILLIS = 10;

	/** Watches the futures that take no callback. It has a thread only while needed. */
	private final ScheduledThreadPoolExecutor poller = Threads.serial("futures");

	public FutureTracker() {
		this.poller.setKeepAliveTime(10 * POLL_MILLIS, TimeUnit.MILLISECONDS);
	}

	public static boolean isFuture(Class<?> type) {
		return Future.class.isAssignableFrom(type) || CompletionStage.class.isAssignableFrom(type);
	}

	/**
	 * Returns what the caller gets in its place.
	 * @param isRead whether it answers a read, and so may be a long poll that nothing
	 * will complete
	 */
	public Object follow(Object future, Class<?> expected, GuardedCall call, boolean isRead) {
		if (hasSucceeded(future)) {
			return future;
		}
		Copy copy = new Copy(call);
		if (isRead) {
			copy.followAsRead();
		}
		else {
			call.goOn((urgency) -> copy.cutShort(null));
		}
		if (future instanceof CompletionStage<?> stage) {
			stage.<@Nullable Void>handle((value, failure) -> {
				copy.settle(value, failure, isAbandonment(failure));
				return null;
			}).exceptionally(call::report);
		}
		else {
			poll((Future<?>) future, copy);
		}
		return canBeReplaced(future, expected) ? copy.future : future;
	}

	/**
	 * Says that a handler's result answers a read. WebFlux keeps no request in the
	 * thread, so only its dispatcher can tell. It cancels the copy if the client leaves.
	 */
	public static void answersRead(@Nullable Object result) {
		if (result instanceof HandlersCopy given) {
			GuardedCall call = given.copy.call;
			given.copy.followAsRead();
			given.<@Nullable Void>handle((value, failure) -> {
				if (given.isCancelled() && !call.isCutShort()) {
					call.end(null);
				}
				return null;
			}).exceptionally(call::report);
		}
	}

	// Not a subclass: the one behind completedStage() throws from isDone().
	private static boolean hasSucceeded(Object value) {
		return value.getClass() == CompletableFuture.class && value instanceof CompletableFuture<?> future
				&& future.isDone() && !future.isCompletedExceptionally();
	}

	// Behind Object or a type variable, the caller may count on the value's own class.
	private static boolean canBeReplaced(Object future, Class<?> expected) {
		return (expected == Object.class)
				? future instanceof HandlersCopy || future.getClass().getNestHost() == CompletableFuture.class
				: expected.isAssignableFrom(CompletableFuture.class);
	}

	@SuppressWarnings("FutureReturnValueIgnored") // The executor logs what a task throws.
	private void poll(Future<?> future, Copy copy) {
		try {
			if (future.isDone()) {
				copy.settle(future.get(), null, false);
				return;
			}
		}
		catch (ExecutionException ex) {
			// The task itself threw, so it has ended.
			copy.settle(null, (ex.getCause() != null) ? ex.getCause() : ex, false);
			return;
		}
		catch (RuntimeException ex) {
			copy.settle(null, ex, !(ex instanceof CutShortException));
			return;
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
		}
		this.poller.schedule(() -> poll(future, copy), POLL_MILLIS, TimeUnit.MILLISECONDS);
	}

	/** Whether the future failed from outside, which does not stop the work behind it. */
	private static boolean isAbandonment(@Nullable Throwable failure) {
		Throwable cause = failure;
		while (cause instanceof CompletionException || cause instanceof ExecutionException) {
			cause = cause.getCause();
		}
		// A copy that the guard cancelled stands for work that is still counted.
		return cause instanceof TimeoutException
				|| (cause instanceof CancellationException && !(cause instanceof CutShortException));
	}

	private static final class Copy {

		private final GuardedCall call;

		private final CompletableFuture<@Nullable Object> future;

		private volatile boolean isRead;

		Copy(GuardedCall call) {
			this.call = call;
			this.future = call.isRequest() ? new HandlersCopy(this) : new CompletableFuture<>();
		}

		void followAsRead() {
			this.isRead = true;
			this.call.goOnIntoDrain(this::endRead);
		}

		// The call ends first, as completing the copy runs the caller's code.
		void settle(@Nullable Object value, @Nullable Throwable failure, boolean endUnknown) {
			boolean late = this.call.isCutShort();
			Throwable outcome = late ? this.call.cutShort(failure) : failure;
			if (endUnknown && !this.isRead) {
				this.call.endUnknown(outcome, UnknownEnds.Cause.FUTURE_ABANDONED);
			}
			else {
				this.call.end(outcome);
			}
			if (late) {
				cutShort(failure);
			}
			else if (failure != null) {
				this.future.completeExceptionally(this.call.failure(failure));
			}
			else {
				this.future.complete(value);
			}
		}

		void endRead(Urgency urgency) {
			cutShort(null);
			// After a loss it counts on, so that the process halts before a takeover.
			if (urgency != Urgency.LOSS) {
				this.call.end(this.call.cutShort(null));
			}
		}

		void cutShort(@Nullable Throwable cause) {
			NotLeaderException reason = this.call.cutShort(cause);
			this.future.completeExceptionally(this.call.isRequest() ? reason : new CutShortException(reason));
		}

	}

	/** Other copies may be kept for long, and so must not refer to their term. */
	private static final class HandlersCopy extends CompletableFuture<@Nullable Object> {

		private final Copy copy;

		HandlersCopy(Copy copy) {
			this.copy = copy;
		}

	}

	private static final class CutShortException extends CancellationException {

		private static final long serialVersionUID = 1L;

		CutShortException(NotLeaderException reason) {
			super(reason.getMessage());
			initCause(reason);
		}

	}

}
