/**
 * Passes a refused request to the leader or its key's owner. Internal: no compatibility
 * is promised.
 */
@NullMarked
package io.leaderelection.forwarding;

import org.jspecify.annotations.NullMarked;
