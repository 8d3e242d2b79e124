package io.leaderelection.jobs.rules.keyed;

import java.util.Objects;
import java.util.UUID;

import io.leaderelection.jobs.rules.RunOrder;

/**
 * Shows that a {@link RunOrder} has been taken. It travels with its key's progress, so
 * whoever lacks the receipt also lacks the run that the order opened.
 */
public record Receipt(long position, long mark) {

	/** An order that names no key is for the owner of the empty one to refuse. */
	public static Receipt of(RunOrder order) {
		return new Receipt(KeyRange.positionOf(Objects.requireNonNullElse(order.key(), "")),
				UUID.fromString(order.mark()).getMostSignificantBits());
	}

}
