package io.leaderelection.shards.rules;

import java.util.HashSet;
import java.util.List;
import java.util.Set;

import org.jspecify.annotations.Nullable;

/**
 * Chooses which member Lease to try for. Low numbers go first, so that few Leases ever
 * exist. Each lost race widens the choice, so that replicas which start together part.
 */
final class SeatChooser {

	private final String identity;

	private final long pause;

	private final Set<Integer> lostRaces = new HashSet<>();

	private int attempts;

	private long retryAt;

	SeatChooser(ShardSettings settings, long now) {
		this.identity = settings.election().identity();
		this.pause = settings.timings().retryPeriod();
		this.retryAt = now;
	}

	@Nullable Member choose(List<Integer> freeSeats, long now) {
		if (now < this.retryAt) {
			return null;
		}
		List<Integer> untried = freeSeats.stream().filter((seat) -> !this.lostRaces.contains(seat)).toList();
		if (untried.isEmpty()) {
			this.lostRaces.clear();
			this.retryAt = now + this.pause;
			return null;
		}
		int choice = Math.min(untried.size(), 1 + 4 * this.lostRaces.size());
		this.attempts++;
		return Member.of(untried.get(KeyHash.shardOf(this.attempts + this.identity, choice)), this.identity,
				this.attempts);
	}

	void left(Member member, boolean hadTerm) {
		if (hadTerm) {
			this.lostRaces.clear();
		}
		else {
			this.lostRaces.add(member.seat());
		}
	}

	long retryAt() {
		return this.retryAt;
	}

}
