/**
 * The rules for shards: inputs in, effects out, with no thread, clock or I/O.
 * <p>
 * Each replica holds one member Lease, by the rules of the election. One table gives each
 * shard to a member. A shard is led while its member's term is valid, from when that
 * member sees the grant until it drains the shard. {@code Planner} and
 * {@code KnownMembers} say when a shard may move.
 */
@NullMarked
package io.leaderelection.shards.rules;

import org.jspecify.annotations.NullMarked;
