package io.leaderelection;

import io.leaderelection.LeadershipRevokedEvent.Reason;

/**
 * This replica no longer owns a shard. Delivered as {@link ShardGrantedEvent} describes.
 * <p>
 * Unless the reason is {@link Reason#LOST}, the shard does not move until the listeners
 * have returned. A move that evens out the spread is {@link Reason#STEPPED_DOWN}.
 *
 * @param shard the shard's number
 * @param term the term that is ending
 * @param reason why it is ending
 */
public record ShardRevokedEvent(int shard, Term term, Reason reason) {
}
