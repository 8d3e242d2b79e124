/**
 * The delivery of events to Spring listeners. Internal: no compatibility is promised.
 */
@NullMarked
package io.leaderelection.events;

import org.jspecify.annotations.NullMarked;
