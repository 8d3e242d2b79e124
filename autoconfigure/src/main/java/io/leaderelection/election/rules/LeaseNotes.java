package io.leaderelection.election.rules;

import java.util.Map;

import org.jspecify.annotations.Nullable;

/**
 * The notes that one leader leaves for the next. They go out on every write, so the
 * compare-and-set that protects the term protects them too.
 */
final class LeaseNotes {

	private Map<String, String> notes = Map.of();

	private Map<String, String> lastSeen = Map.of();

	private boolean hasTakenAny;

	private boolean urgent;

	/**
	 * Takes over a record's notes if somebody else has changed them. A record with none
	 * was deleted or made anew, and this replica's next write puts them back.
	 * @param own whether the record is this replica's, and so not newer than what it took
	 */
	void observe(@Nullable LeaseRecord lease, boolean own) {
		if (lease == null || lease.notes().isEmpty()) {
			return;
		}
		if (!(own && this.hasTakenAny) && !lease.notes().equals(this.lastSeen)) {
			this.notes = lease.notes();
		}
		this.lastSeen = lease.notes();
	}

	void take(Input.Noted noted) {
		this.notes = Map.copyOf(noted.notes());
		this.hasTakenAny = true;
		this.urgent |= noted.urgent();
	}

	void hurry() {
		this.urgent = true;
	}

	/** Whether to renew before it is time. If that fails, the next renewal has to do. */
	boolean isUrgent() {
		return this.urgent;
	}

	Map<String, String> sendWith(Request.Kind kind) {
		this.urgent &= kind == Request.Kind.READ;
		return this.notes;
	}

	Map<String, String> notes() {
		return this.notes;
	}

}
