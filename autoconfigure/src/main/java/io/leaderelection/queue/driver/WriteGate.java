package io.leaderelection.queue.driver;

import java.util.Objects;

import io.leaderelection.election.rules.ElectionStatus;
import io.leaderelection.election.rules.Timings;

/**
 * Says when a queue may write the Lease. Its write fails a renewal that is under way, and
 * a slow leader may have no time for another. So it goes just after a punctual one.
 *
 * @param punctual whether the last renewal came on time, or was its leader's first
 */
record WriteGate(ElectionStatus status, boolean punctual) {

	static final WriteGate BEFORE_START = new WriteGate(ElectionStatus.NOT_STARTED, true);

	WriteGate after(ElectionStatus next, Timings timings) {
		if (!Objects.equals(next.leader(), this.status.leader())) {
			return new WriteGate(next, true);
		}
		long interval = next.renewedAt().orElse(0) - this.status.renewedAt().orElse(0);
		return new WriteGate(next, (interval == 0) ? this.punctual : interval <= latest(timings));
	}

	/**
	 * Whether a write may be sent now.
	 * @param lastChance whether this replica is stopping, and will see no other renewal
	 */
	boolean isOpen(long now, Timings timings, boolean lastChance) {
		long age = now - this.status.renewedAt().orElse(now);
		return this.status.leader() == null || age >= timings.renewDeadline()
				|| (this.punctual && age <= (lastChance ? latest(timings) : timings.retryPeriod() / 2));
	}

	private static long latest(Timings timings) {
		return timings.retryPeriod() / 2 * 3;
	}

}
