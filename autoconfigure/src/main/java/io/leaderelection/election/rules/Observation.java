package io.leaderelection.election.rules;

import org.jspecify.annotations.Nullable;

/**
 * The state of the Lease at a resource version.
 *
 * @param lease the record, or {@code null} if there is none
 */
public record Observation(long version, @Nullable LeaseRecord lease) implements Reply {
}
