package io.leaderelection.election.driver;

import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Locale;

import io.leaderelection.LeadershipRevokedEvent.Reason;
import io.leaderelection.Term;
import org.jspecify.annotations.Nullable;

/**
 * The last few changes of term on this replica, the leader's and the shards' alike.
 */
public final class TermHistory implements ElectionObserver {

	private static final int KEPT = 20;

	private static final String LEADER = "leader";

	private final Deque<Change> changes = new ArrayDeque<>();

	@Override
	public void granted(Term term) {
		add(LEADER, null, "fencing token " + term.fencingToken());
	}

	@Override
	public void revoked(Term term, Reason reason, String cause) {
		add(LEADER, reason, cause);
	}

	/**
	 * Notes a change.
	 * @param reason absent for a grant
	 */
	public synchronized void add(String scope, @Nullable Reason reason, String cause) {
		this.changes.addFirst(new Change(Instant.now(), scope,
				(reason != null) ? reason.name().toLowerCase(Locale.ROOT) : "granted", cause));
		if (this.changes.size() > KEPT) {
			this.changes.removeLast();
		}
	}

	/** The latest first. */
	public synchronized List<Change> changes() {
		return List.copyOf(this.changes);
	}

	public record Change(Instant at, String scope, String change, String cause) {
	}

}
