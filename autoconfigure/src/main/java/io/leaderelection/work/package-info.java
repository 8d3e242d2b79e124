/**
 * Leader work: its admission, its interruption and its end. Internal: no compatibility is
 * promised.
 */
@NullMarked
package io.leaderelection.work;

import org.jspecify.annotations.NullMarked;
