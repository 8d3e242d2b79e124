/**
 * Wires each {@code LeaderQueue} to the election. Internal: no compatibility is promised.
 */
@NullMarked
package io.leaderelection.queue;

import org.jspecify.annotations.NullMarked;
