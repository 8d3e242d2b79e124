/**
 * The proxy behind {@link io.leaderelection.LeaderOnly}, and the delivery of events to
 * Spring listeners. Internal: no compatibility is promised.
 */
@NullMarked
package io.leaderelection.work;

import org.jspecify.annotations.NullMarked;
