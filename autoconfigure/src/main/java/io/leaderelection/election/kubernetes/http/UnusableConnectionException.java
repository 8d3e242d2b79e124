package io.leaderelection.election.kubernetes.http;

import io.leaderelection.election.support.LogText;
import io.leaderelection.election.support.MisconfigurationException;

/**
 * The settings for reaching the API server cannot work.
 */
public final class UnusableConnectionException extends MisconfigurationException {

	private static final long serialVersionUID = 1L;

	public UnusableConnectionException(String problem, String remedy) {
		super(LogText.of(Secrets.hide(problem)), remedy);
	}

}
