/**
 * The election rules, as a state machine with no thread, clock or I/O of its own. Start
 * at {@link io.leaderelection.election.rules.Elector}. All times are nanoseconds on one
 * monotonic clock. Internal: no compatibility is promised.
 */
@NullMarked
package io.leaderelection.election.rules;

import org.jspecify.annotations.NullMarked;
