/**
 * Works out the key of a guarded call. Internal: no compatibility is promised.
 */
@NullMarked
package io.leaderelection.guard.key;

import org.jspecify.annotations.NullMarked;
