/**
 * Wires the guard. Internal: no compatibility is promised.
 */
@NullMarked
package io.leaderelection.guard.config;

import org.jspecify.annotations.NullMarked;
