/**
 * Gives a message whose listener was refused back to its broker, past all that would
 * discard it. Internal: no compatibility is promised.
 */
@NullMarked
package io.leaderelection.guard.redelivery;

import org.jspecify.annotations.NullMarked;
