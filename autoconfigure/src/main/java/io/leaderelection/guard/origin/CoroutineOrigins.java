package io.leaderelection.guard.origin;

import kotlinx.coroutines.Dispatchers;
import kotlinx.coroutines.ThreadContextElementKt;

/**
 * Carries a request's origin to any dispatcher. Loaded only where coroutines are.
 */
public final class CoroutineOrigins {

	/** The exchange's attribute from which WebFlux takes its coroutines' context. */
	public static final String ATTRIBUTE = "org.springframework.web.server.CoWebFilter.context";

	private CoroutineOrigins() {
	}

	/** Unconfined, as WebFlux's own default is. */
	public static Object requestContext() {
		return Dispatchers.getUnconfined()
			.plus(ThreadContextElementKt.asContextElement(Origin.carrier(), Origin.THIS_REPLICA));
	}

}
