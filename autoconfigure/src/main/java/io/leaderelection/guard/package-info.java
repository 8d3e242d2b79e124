/**
 * The proxy behind {@link io.leaderelection.LeaderOnly}. Internal: no compatibility is
 * promised.
 */
@NullMarked
package io.leaderelection.guard;

import org.jspecify.annotations.NullMarked;
