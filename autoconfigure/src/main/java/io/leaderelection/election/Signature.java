package io.leaderelection.election;

import org.jspecify.annotations.Nullable;

/**
 * What a holder writes beside its name.
 *
 * @param serial makes every write differ from the last, whatever the wall clock does
 * @param container where the holder runs, if it takes part in fast failover
 * @param address where the holder can be reached, in its own words
 */
public record Signature(String identity, long serial, @Nullable ContainerRef container, @Nullable String address) {

	public Signature(String identity, long serial, @Nullable ContainerRef container) {
		this(identity, serial, container, null);
	}

}
