package io.leaderelection.election.rules;

/**
 * Something that went wrong, in words fit for a log line.
 *
 * @param retryAfter how long the server asked to be left alone, or 0
 */
public record Failure(Kind kind, String message, long retryAfter) implements Reply {

	public Failure(Kind kind, String message) {
		this(kind, message, 0);
	}

	public enum Kind {

		/** The record changed before the write arrived. */
		CONFLICT,

		/** 401 or 403. */
		REFUSED,

		/** Any other error, or no answer. A write may have landed all the same. */
		FAILED,

		/** The record's own duration keeps everyone waiting. */
		BLOCKED

	}

}
