package io.leaderelection.runtime;

import io.leaderelection.election.Elector;
import io.leaderelection.election.Timings;

/**
 * What an {@link Election} needs to know.
 *
 * @param lease the Lease's namespace and name, for display
 * @param rejoins whether to stand again after losing a term
 * @param needsPermit whether leading also takes {@link Elector#permitUntil a permit}
 */
public record ElectionSettings(String identity, String lease, Timings timings, boolean rejoins, boolean needsPermit) {
}
