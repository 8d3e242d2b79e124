/**
 * Carries out the rules, on threads and a clock that a
 * {@link io.leaderelection.runtime.Platform} hands in. Internal: no compatibility is
 * promised.
 */
@NullMarked
package io.leaderelection.runtime;

import org.jspecify.annotations.NullMarked;
