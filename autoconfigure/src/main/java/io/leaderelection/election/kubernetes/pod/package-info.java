/**
 * The features that watch or mark pods: fast failover, the leader's label and the
 * handover when a pod's deletion begins. Internal: no compatibility is promised.
 */
@NullMarked
package io.leaderelection.election.kubernetes.pod;

import org.jspecify.annotations.NullMarked;
