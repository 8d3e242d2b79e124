package io.leaderelection.autoconfigure;

import org.jspecify.annotations.Nullable;

import io.leaderelection.runtime.LogText;
import io.leaderelection.runtime.MisconfigurationException;

/**
 * A property's value cannot work.
 */
final class InvalidElectionPropertyException extends MisconfigurationException {

	private static final long serialVersionUID = 1L;

	InvalidElectionPropertyException(String property, @Nullable Object value, String problem, String remedy) {
		super(LeaderElectionProperties.PREFIX + "." + property
				+ ((value != null) ? " is '" + LogText.of(value.toString()) + "', " : " is not set, ") + problem + ".",
				remedy);
	}

}
