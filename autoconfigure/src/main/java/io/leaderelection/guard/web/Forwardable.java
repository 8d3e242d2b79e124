package io.leaderelection.guard.web;

import io.leaderelection.NotLeaderException;

/**
 * A request's attribute while forwarding is on.
 */
public interface Forwardable {

	String ATTRIBUTE = "io.leaderelection.forwardable";

	/**
	 * Offers a request whose handler never ran.
	 * @return whether it will be answered once the filters have returned
	 */
	boolean takeOver(NotLeaderException refusal);

}
