/**
 * Leader election on a Kubernetes Lease: the public API.
 * <p>
 * At most one replica has a valid {@link io.leaderelection.Term} at any instant, provided
 * that the replicas' clocks run at about the same rate and that nobody forges the Lease.
 * A write that is already on its way when a term ends can still arrive later, so give its
 * receiver the {@linkplain io.leaderelection.Term#fencingToken() fencing token}.
 */
@NullMarked
package io.leaderelection;

import org.jspecify.annotations.NullMarked;
