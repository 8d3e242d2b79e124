package io.leaderelection;

import java.util.Optional;

import org.jspecify.annotations.Nullable;

/**
 * Says that {@link LeaderOnly} work has no result, because this replica does not lead or
 * stopped leading before the work had ended. {@link #workStarted()} tells which.
 * <p>
 * A guarded request handler that fails with it answers 503, unless an
 * {@code @ExceptionHandler} names this very type, or forwarding passes the request on.
 */
public final class NotLeaderException extends RuntimeException {

	private static final long serialVersionUID = 1L;

	private final @Nullable String key;

	private final boolean workStarted;

	/**
	 * Creates the exception.
	 * @param message names the work
	 * @param cause what the work threw when it was stopped, if anything
	 * @param key the work's key, or {@code null} for the leader's own work
	 * @param workStarted whether any of the work may have run
	 */
	public NotLeaderException(String message, @Nullable Throwable cause, @Nullable String key, boolean workStarted) {
		super(message, cause);
		this.key = key;
		this.workStarted = workStarted;
	}

	/**
	 * The key of the work, for {@link Shards#leadershipOf}. It is empty for the leader's
	 * own work.
	 */
	public Optional<String> key() {
		return Optional.ofNullable(this.key);
	}

	/**
	 * Whether part of the work may have been done. If not, the guarded method never ran,
	 * and another replica can safely take the call. It is true if retry advice has made
	 * an earlier attempt, or if what was refused is a call from inside the guarded
	 * method.
	 */
	public boolean workStarted() {
		return this.workStarted;
	}

}
