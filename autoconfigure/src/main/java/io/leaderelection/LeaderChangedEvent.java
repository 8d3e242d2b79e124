package io.leaderelection;

import org.jspecify.annotations.Nullable;

/**
 * {@link Leadership#currentLeader()} has changed. Published on every replica, as
 * {@link LeadershipGrantedEvent} describes.
 *
 * @param leader the leader's identity, or {@code null} when none is known
 */
public record LeaderChangedEvent(@Nullable String leader) {
}
