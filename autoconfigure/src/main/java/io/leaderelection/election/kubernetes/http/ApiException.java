package io.leaderelection.election.kubernetes.http;

import java.util.concurrent.TimeUnit;

import io.leaderelection.election.rules.Failure;
import io.leaderelection.election.support.LogText;

/**
 * A request that the API server refused or did not answer.
 */
public final class ApiException extends Exception {

	private static final long serialVersionUID = 1L;

	private final int code;

	private final long retryAfterSeconds;

	ApiException(int code, String message, long retryAfterSeconds) {
		super(LogText.of(message), null, false, false);
		this.code = code;
		this.retryAfterSeconds = retryAfterSeconds;
	}

	public ApiException(String message) {
		this(0, message, 0);
	}

	public boolean isRefusal() {
		return this.code == 401 || this.code == 403;
	}

	public boolean isNotFound() {
		return this.code == 404;
	}

	public Failure toFailure() {
		Failure.Kind other = (this.code == 409) ? Failure.Kind.CONFLICT : Failure.Kind.FAILED;
		return new Failure(isRefusal() ? Failure.Kind.REFUSED : other, String.valueOf(getMessage()),
				TimeUnit.SECONDS.toNanos(this.retryAfterSeconds));
	}

}
