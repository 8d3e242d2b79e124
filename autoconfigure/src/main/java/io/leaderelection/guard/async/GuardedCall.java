package io.leaderelection.guard.async;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

import io.leaderelection.NotLeaderException;
import io.leaderelection.election.rules.Urgency;
import io.leaderelection.election.scope.TermWork;
import io.leaderelection.election.scope.WorkMonitor.Run;
import io.leaderelection.election.scope.WorkPermit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An admitted call, whose work may go on after the method has returned.
 */
public final class GuardedCall {

	private static final Logger logger = LoggerFactory.getLogger(GuardedCall.class);

	/** A read that has been open for less may well be about to end by itself. */
	private static final long YOUNGEST_STREAM = TimeUnit.MILLISECONDS.toNanos(200);

	/** Less than other requests are held for, while their shard waits for this one. */
	private static final long LONGEST_READ = TimeUnit.SECONDS.toNanos(3);

	private final String name;

	private final UnknownEnds unknownEnds;

	private final @Nullable String key;

	private final TermWork work;

	private final boolean request;

	/** Holds what the work failed with, if anything. */
	private final CompletableFuture<@Nullable Throwable> ended = new CompletableFuture<>();

	/** Only the calling thread uses it. */
	private boolean goesOn;

	public GuardedCall(String name, @Nullable String key, TermWork work, boolean request, UnknownEnds unknownEnds) {
		this.key = key;
		this.name = name;
		this.unknownEnds = unknownEnds;
		this.work = work;
		this.request = request;
	}

	public @Nullable String key() {
		return this.key;
	}

	String name() {
		return this.name;
	}

	TermWork work() {
		return this.work;
	}

	public boolean isRequest() {
		return this.request;
	}

	/**
	 * Keeps the call counted until {@link #end}.
	 * @param stop hears of a loss and of the drain timeout
	 */
	public void goOn(Consumer<Urgency> stop) {
		goOn(Urgency.LOSS, stop);
	}

	/** As {@link #goOn}, for a stream or a long poll, which hears of a drain too. */
	public void goOnUntilDrain(Consumer<Urgency> stop) {
		long oldEnoughAt = System.nanoTime() + YOUNGEST_STREAM;
		goOnAsRead(() -> oldEnoughAt - System.nanoTime(), stop);
	}

	/**
	 * The same for the read of one value, which is seldom a long poll, and so hears
	 * later.
	 */
	public void goOnIntoDrain(Consumer<Urgency> stop) {
		goOnAsRead(() -> LONGEST_READ, stop);
	}

	private void goOnAsRead(LongSupplier nanosLeftInDrain, Consumer<Urgency> stop) {
		goOn(Urgency.DRAIN, (urgency) -> {
			long wait = (urgency == Urgency.DRAIN) ? nanosLeftInDrain.getAsLong() : 0;
			if (wait > 0) {
				CompletableFuture.delayedExecutor(wait, TimeUnit.NANOSECONDS, this.work.cancels())
					.execute(() -> stopUnlessEnded(stop, urgency));
			}
			else {
				stopUnlessEnded(stop, urgency);
			}
		});
	}

	private void stopUnlessEnded(Consumer<Urgency> stop, Urgency urgency) {
		if (!this.ended.isDone()) {
			stop.accept(urgency);
		}
	}

	private void goOn(Urgency from, Consumer<Urgency> stop) {
		this.goesOn = true;
		WorkPermit permit = this.work.follow(this.name, from, stop);
		if (permit != null) {
			permit.setKey(this.key);
			whenEnded(permit::close);
		}
		else {
			stop.accept(Urgency.LOSS);
		}
	}

	void whenEnded(Runnable action) {
		this.ended.thenRun(action).exceptionally(this::report);
	}

	/** Counts this thread too, and lets a loss interrupt it. */
	@Nullable WorkPermit adoptThisThread() {
		return this.work.adoptThisThread(this.name);
	}

	/** Only the first end counts. */
	void end(@Nullable Throwable failure) {
		this.ended.complete(failure);
	}

	/**
	 * Ends the call when its work is out of sight.
	 */
	void endUnknown(@Nullable Throwable failure, UnknownEnds.Cause cause) {
		if (!this.ended.isDone()) {
			if (cause.counts() && this.unknownEnds.isFirstIn(this.work, cause)) {
				// Counted before this call ends, so that there is no gap.
				GuardedCall standIn = new GuardedCall(this.name + ", whose end is unknown", this.key, this.work, false,
						this.unknownEnds);
				standIn.goOn((urgency) -> {
					if (urgency == Urgency.OVERDUE && cause == UnknownEnds.Cause.WRITE_LOST) {
						standIn.end(null);
					}
				});
			}
			if (!isCutShort()) {
				this.unknownEnds.warnOnce(this.name, cause);
			}
			end(failure);
		}
	}

	/** Logs what a callback threw, which would otherwise stay unseen in its future. */
	@Nullable Void report(Throwable failure) {
		logger.error("Recording the end of {} failed", this.name, failure);
		return null;
	}

	/** Called as the calling thread leaves. */
	public void closeAtEnd(Run run) {
		if (!this.goesOn) {
			run.close();
			return;
		}
		run.leaveThread();
		this.ended.thenAccept((failure) -> {
			if (failure != null) {
				run.failed(failure);
			}
			run.close();
		}).exceptionally(this::report);
	}

	/**
	 * Whether the term ended first. Work that obeys its interrupt may simply return, so
	 * its own outcome does not tell.
	 */
	public boolean isCutShort() {
		return !this.work.isValid();
	}

	public NotLeaderException cutShort(@Nullable Throwable cause) {
		return (cause instanceof NotLeaderException same && same.workStarted()
				&& same.key().equals(Optional.ofNullable(this.key))) ? same
						: new NotLeaderException(this.name + " was cut short, because this replica no longer leads",
								cause, this.key, true);
	}

	/**
	 * What the caller gets when the work fails. The refusal of a call inside it must not
	 * pass for that of this call, which has started.
	 */
	public Throwable failure(Throwable thrown) {
		Throwable cause = (thrown instanceof CompletionException) ? thrown.getCause() : thrown;
		return (cause instanceof NotLeaderException inner && !inner.workStarted())
				? new NotLeaderException(this.name + " did not finish: " + inner.getMessage(), inner, this.key, true)
				: thrown;
	}

}
