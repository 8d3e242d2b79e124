/**
 * How the public API finds its code. Internal: no compatibility is promised.
 */
@NullMarked
package io.leaderelection.spi;

import org.jspecify.annotations.NullMarked;
