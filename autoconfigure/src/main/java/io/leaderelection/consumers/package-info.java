/**
 * Spring components that run as leader tasks. Internal: no compatibility is promised.
 */
@NullMarked
package io.leaderelection.consumers;

import org.jspecify.annotations.NullMarked;
