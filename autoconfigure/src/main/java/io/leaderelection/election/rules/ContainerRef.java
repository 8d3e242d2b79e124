package io.leaderelection.election.rules;

import java.time.Instant;

/**
 * The container that a holder believes it runs in.
 *
 * @param aliveAt a moment, on its node's clock, at which the holder was running
 */
public record ContainerRef(String namespace, String pod, String podUid, String containerId, Instant aliveAt) {
}
