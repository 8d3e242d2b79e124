/**
 * The threads and timers that drive the rules, and the delivery of callbacks. Internal:
 * no compatibility is promised.
 */
@NullMarked
package io.leaderelection.runtime;

import org.jspecify.annotations.NullMarked;
