/**
 * Runs one election for the contexts that take part in it, and calls their listeners.
 * Internal: no compatibility is promised.
 */
@NullMarked
package io.leaderelection.election.context;

import org.jspecify.annotations.NullMarked;
