package io.leaderelection.election.rules;

import java.util.Map;

import org.jspecify.annotations.Nullable;

/**
 * One version of the Lease.
 *
 * @param holder the holder's identity, or empty
 * @param durationSeconds the record's own duration, or 0 if it has none
 * @param signature what the last replica of this starter to write it left there
 * @param notes what leaders have left for their successors
 * @param orders what others than the leader have asked of it
 * @param annex further notes, which outlast any holder
 * @param version the resource version at which the record was last written
 * @param fingerprint differs after any renewal, but not after a change of labels
 * @param source the store's own form of the record, which a write starts from
 */
public record LeaseRecord(String holder, int durationSeconds, @Nullable Signature signature, Map<String, String> notes,
		Map<String, String> orders, Map<String, String> annex, long version, Object fingerprint, Object source) {

	/** With no holder, this duration is how client-go and fabric8 mark a release. */
	public static final int RELEASED_DURATION_SECONDS = 1;

	/** The one key among the orders that is the queues', and no job's. */
	public static final String QUEUES = "leaderelection.io/queues";

	public boolean isHeld() {
		return !this.holder.isEmpty();
	}

	public boolean isReleased() {
		return !isHeld() && this.durationSeconds == RELEASED_DURATION_SECONDS;
	}

	/** Whether nothing shows that it ever had a holder, as when a manifest made it. */
	boolean isBlank() {
		return !isHeld() && this.durationSeconds == 0 && this.signature == null;
	}

	/** Other electors keep annotations, so a signature may be a former holder's. */
	public @Nullable Signature holderSignature() {
		return (this.signature != null && this.signature.identity().equals(this.holder)) ? this.signature : null;
	}

}
