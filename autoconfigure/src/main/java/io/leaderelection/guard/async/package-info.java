/**
 * Counts work that goes on after a guarded method has returned. Internal: no
 * compatibility is promised.
 */
@NullMarked
package io.leaderelection.guard.async;

import org.jspecify.annotations.NullMarked;
