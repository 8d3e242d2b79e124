package io.leaderelection.jobs.rules.keyed;

import java.time.Instant;

import org.jspecify.annotations.Nullable;

/**
 * How one key stands, as its owner knows it.
 *
 * @param due that of the run which is in progress, awaits a retry or has failed
 * @param attempts how many the open run has had
 * @param nextRun when the next attempt is due
 */
public record KeyState(Phase phase, @Nullable Instant due, int attempts, @Nullable Instant nextRun) {

	public static final KeyState ELSEWHERE = new KeyState(Phase.NOT_OWNED, null, 0, null);

	static KeyState of(Ledger ledger, long position) {
		Key key = ledger.key(position);
		if (key == null) {
			return new KeyState((ledger.index != null) ? Phase.UNKNOWN : Phase.NOT_READ, null, 0, null);
		}
		if (key.rules() == null) {
			return new KeyState(Phase.BAD_SCHEDULE, null, 0, null);
		}
		OpenRun run = ledger.open.get(position);
		Phase waiting = ledger.pause.lasts() ? Phase.PAUSED : Phase.WAITING;
		if (run == null || !run.isOwed()) {
			boolean failed = run != null && run.hasFailed();
			long next = ledger.dueAfter(key, ledger.reached(position));
			return new KeyState(failed ? Phase.FAILED : waiting,
					(run != null && failed) ? Instant.ofEpochMilli(run.due()) : null, 0,
					(next != Sweep.NEVER) ? Instant.ofEpochMilli(next) : null);
		}
		Instant due = Instant.ofEpochMilli(run.due());
		if (ledger.open.hasBegun(run)) {
			return new KeyState(Phase.RUNNING, due, run.tries().count(), null);
		}
		return new KeyState(run.hasBeenTried() ? Phase.RETRYING : waiting, due, run.unannounced().tries().count(),
				Instant.ofEpochMilli(run.nextAttempt()));
	}

	public enum Phase {

		WAITING, PAUSED, RUNNING, RETRYING, FAILED, BAD_SCHEDULE, UNKNOWN, NOT_READ, NOT_OWNED

	}

}
