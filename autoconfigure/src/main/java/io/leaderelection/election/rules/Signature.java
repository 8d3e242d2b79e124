package io.leaderelection.election.rules;

import org.jspecify.annotations.Nullable;

/**
 * What a holder writes beside its name.
 *
 * @param serial makes every write differ from the last, whatever the wall clock does
 * @param container where the holder runs, if it takes part in fast failover
 * @param address where the holder can be reached, in its own words
 * @param secret what it proves itself with, and knows the other replicas by, if it
 * forwards
 * @param sharded whether it has shards, which only a store for such replicas can tell
 */
public record Signature(String identity, long serial, @Nullable ContainerRef container, @Nullable String address,
		@Nullable String secret, boolean sharded) {

	public Signature(String identity, long serial, @Nullable ContainerRef container) {
		this(identity, serial, container, null, null, false);
	}

	/** The same, of a holder that has shards and runs in this container. */
	public Signature withShards(@Nullable ContainerRef runsIn) {
		return new Signature(this.identity, this.serial, runsIn, this.address, this.secret, true);
	}

}
