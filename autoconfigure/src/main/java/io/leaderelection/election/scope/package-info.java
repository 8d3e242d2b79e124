/**
 * What the leader and each shard have alike: terms, the admission and interruption of
 * work, events, and the supervision of tasks. Internal: no compatibility is promised.
 */
@NullMarked
package io.leaderelection.election.scope;

import org.jspecify.annotations.NullMarked;
