package io.leaderelection.election.rules;

import java.util.Map;

import org.jspecify.annotations.Nullable;

/**
 * One call to the store. A write must fail with a conflict unless the Lease is still
 * {@code base}, or still missing when that is {@code null}.
 *
 * @param notes replace those of {@code base}, unless there are none
 * @param annex likewise
 */
public record Request(Kind kind, @Nullable LeaseRecord base, Signature signature, long sentAt, long deadline,
		Map<String, String> notes, Map<String, String> annex) {

	public Request(Kind kind, @Nullable LeaseRecord base, Signature signature, long sentAt, long deadline,
			Map<String, String> notes) {
		this(kind, base, signature, sentAt, deadline, notes, Map.of());
	}

	public Request(Kind kind, @Nullable LeaseRecord base, Signature signature, long sentAt, long deadline) {
		this(kind, base, signature, sentAt, deadline, Map.of());
	}

	public Request with(Map<String, String> otherNotes, Map<String, String> otherAnnex) {
		return new Request(this.kind, this.base, this.signature, this.sentAt, this.deadline, otherNotes, otherAnnex);
	}

	public enum Kind {

		/** A consistent read. */
		READ,

		/**
		 * A dry run that changes nothing. It tests permission and warms up the write
		 * path.
		 */
		REHEARSE,

		ACQUIRE,

		RENEW,

		RELEASE,

		/**
		 * Writes the notes of a Lease that nobody ever holds, such as the table of
		 * shards.
		 */
		ANNOTATE;

		public boolean leavesNoHolder() {
			return this == RELEASE || this == ANNOTATE;
		}

	}

}
