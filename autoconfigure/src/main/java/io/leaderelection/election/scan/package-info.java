/**
 * The one scan of a context's beans, for all the checks at startup. Internal: no
 * compatibility is promised.
 */
@NullMarked
package io.leaderelection.election.scan;

import org.jspecify.annotations.NullMarked;
