package io.leaderelection.transport;

import io.leaderelection.runtime.LogText;

/**
 * The settings for reaching the API server cannot work. It has no cause, since a parser's
 * exception may quote a credential.
 */
public final class UnusableConnectionException extends RuntimeException {

	private static final long serialVersionUID = 1L;

	private final String remedy;

	public UnusableConnectionException(String problem, String remedy) {
		super(LogText.of(Secrets.hide(problem)));
		this.remedy = remedy;
	}

	public String remedy() {
		return this.remedy;
	}

}
