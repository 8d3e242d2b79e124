package io.leaderelection.autoconfigure;

import org.jspecify.annotations.Nullable;

import io.leaderelection.runtime.LogText;

/**
 * A property's value cannot work.
 */
final class InvalidElectionPropertyException extends RuntimeException {

	private static final long serialVersionUID = 1L;

	private final String remedy;

	InvalidElectionPropertyException(String property, @Nullable Object value, String problem, String remedy) {
		super(LeaderElectionProperties.PREFIX + "." + property
				+ ((value != null) ? " is '" + LogText.of(value.toString()) + "', " : " is not set, ") + problem + ".");
		this.remedy = remedy;
	}

	String remedy() {
		return this.remedy;
	}

}
