/**
 * What is behind {@link io.leaderelection.TestLeadership}. Internal: no compatibility is
 * promised.
 */
@NullMarked
package io.leaderelection.election.testing;

import org.jspecify.annotations.NullMarked;
