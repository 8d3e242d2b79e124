/**
 * The Lease in the API server, and its Events. Internal: no compatibility is promised.
 */
@NullMarked
package io.leaderelection.election.kubernetes;

import org.jspecify.annotations.NullMarked;
