/**
 * The clock, the threads and the loop that everything else runs on. Internal: no
 * compatibility is promised.
 */
@NullMarked
package io.leaderelection.election.concurrent;

import org.jspecify.annotations.NullMarked;
