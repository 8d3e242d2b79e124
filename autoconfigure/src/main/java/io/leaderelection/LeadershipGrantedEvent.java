package io.leaderelection;

/**
 * This replica has become the leader.
 * <p>
 * Granted and revoked events alternate. They are delivered in order, on one thread that
 * does not renew the Lease, after the state has changed. A listener that throws is logged
 * and the others still run. One that blocks delays later events and the handover, so put
 * long work in a {@link LeaderTask}.
 *
 * @param term the term that has begun
 */
public record LeadershipGrantedEvent(Term term) {
}
