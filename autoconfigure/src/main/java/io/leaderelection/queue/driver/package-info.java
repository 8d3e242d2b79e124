/**
 * Runs a queue's keys in the terms of their owner. Internal: no compatibility is
 * promised.
 */
@NullMarked
package io.leaderelection.queue.driver;

import org.jspecify.annotations.NullMarked;
