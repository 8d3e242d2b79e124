/**
 * The features that watch or mark pods: fast failover and the leader's label. Internal:
 * no compatibility is promised.
 */
@NullMarked
package io.leaderelection.pod;

import org.jspecify.annotations.NullMarked;
