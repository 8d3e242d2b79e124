package io.leaderelection.election.config;

import io.leaderelection.election.support.LogText;
import io.leaderelection.election.support.MisconfigurationException;
import org.jspecify.annotations.Nullable;

/**
 * A property's value cannot work.
 */
public final class InvalidElectionPropertyException extends MisconfigurationException {

	private static final long serialVersionUID = 1L;

	public InvalidElectionPropertyException(String property, @Nullable Object value, String problem, String remedy) {
		super(LeaderElectionProperties.PREFIX + "." + property
				+ ((value != null) ? " is '" + LogText.of(value.toString()) + "', " : " is not set, ") + problem + ".",
				remedy);
	}

	/** For an application that uses shards while they are off. */
	public static InvalidElectionPropertyException shardsNeeded(String use) {
		return new InvalidElectionPropertyException("shards", 0, "which turns shards off, but " + use,
				"Set it to the number of shards, such as 64.");
	}

}
