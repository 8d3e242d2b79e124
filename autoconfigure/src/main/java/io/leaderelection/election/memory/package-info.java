/**
 * The Leases of an election that is off. Internal: no compatibility is promised.
 */
@NullMarked
package io.leaderelection.election.memory;

import org.jspecify.annotations.NullMarked;
