/**
 * Stops startup where Spring could call a guarded method without the guard. Internal: no
 * compatibility is promised.
 */
@NullMarked
package io.leaderelection.guard.check;

import org.jspecify.annotations.NullMarked;
