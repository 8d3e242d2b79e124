/**
 * Carries out the rules on a loop, from an election's start to its shutdown or halt.
 * Internal: no compatibility is promised.
 */
@NullMarked
package io.leaderelection.election.driver;

import org.jspecify.annotations.NullMarked;
