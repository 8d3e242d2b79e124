package io.leaderelection.election.kubernetes.http;

import com.fasterxml.jackson.databind.JsonNode;

/**
 * Hears a watch's events, in order, on a thread of the transport.
 */
public interface WatchListener {

	void changed(JsonNode object, boolean deleted) throws ApiException;

	/** Called at most once, and not after the watch was closed from this side. */
	void ended(ApiException cause);

}
