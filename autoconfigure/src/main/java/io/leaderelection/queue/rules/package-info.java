/**
 * Which key of a queue runs next, and which is remembered. Internal: no compatibility is
 * promised.
 */
@NullMarked
package io.leaderelection.queue.rules;

import org.jspecify.annotations.NullMarked;
