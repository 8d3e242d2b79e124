package io.leaderelection.guard.web;

import java.util.function.Predicate;

import io.leaderelection.NotLeaderException;
import org.jspecify.annotations.Nullable;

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

	/** The test that its handler's key must pass, if another replica has sent it. */
	default @Nullable Predicate<@Nullable String> expectedKey() {
		return null;
	}

}
