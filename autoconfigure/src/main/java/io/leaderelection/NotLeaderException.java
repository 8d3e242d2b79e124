package io.leaderelection;

import org.jspecify.annotations.Nullable;

/**
 * Says that {@link LeaderOnly} work has no result, because this replica does not lead or
 * stopped leading before the work had ended. Part of the work may have been done.
 * <p>
 * A guarded request handler that fails with it answers 503, unless an
 * {@code @ExceptionHandler} names this very type.
 */
public final class NotLeaderException extends RuntimeException {

	private static final long serialVersionUID = 1L;

	/**
	 * Creates the exception.
	 * @param message names the work
	 * @param cause what the work threw when it was stopped, if anything
	 */
	public NotLeaderException(String message, @Nullable Throwable cause) {
		super(message, cause);
	}

}
