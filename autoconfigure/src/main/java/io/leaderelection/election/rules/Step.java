package io.leaderelection.election.rules;

import java.util.List;
import java.util.OptionalLong;

/**
 * What came of {@link Elector#step}.
 *
 * @param effects what to do, in this order
 * @param wakeAt when to step again at the latest, or empty once the elector has stopped
 */
public record Step(List<Effect> effects, ElectionStatus status, OptionalLong wakeAt) {
}
