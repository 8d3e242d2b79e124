/**
 * Tells whether a call is made on this replica alone, as in a request or for a message.
 * Internal: no compatibility is promised.
 */
@NullMarked
package io.leaderelection.guard.origin;

import org.jspecify.annotations.NullMarked;
