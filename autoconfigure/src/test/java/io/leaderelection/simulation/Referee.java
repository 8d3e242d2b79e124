package io.leaderelection.simulation;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

import io.leaderelection.Term;

/**
 * The invariants, and the exceptions that {@code docs/guarantees.md} lists.
 * <p>
 * An exception excuses only the replicas that wrote before it, and only until they write
 * again.
 */
final class Referee {

	private final World world;

	private final Profile profile;

	private final List<Held> terms = new ArrayList<>();

	private final Map<Replica, Long> lastWrites = new IdentityHashMap<>();

	private final Set<Replica> excusedForGood = new HashSet<>();

	private final Set<Limit> limitsMet = EnumSet.noneOf(Limit.class);

	private long excusedBefore;

	private long highestToken;

	private int grants;

	private int jobs;

	private Long overlapSince;

	private long longestOverlap;

	private boolean overlapExcused;

	Referee(World world, Profile profile) {
		this.world = world;
		this.profile = profile;
	}

	void wrote(Replica writer, long version) {
		this.lastWrites.put(writer, version);
	}

	void excuseEarlierWriters(long version, String why) {
		if (this.profile == Profile.TAMPERED) {
			this.world.note("referee", "exception:", why);
			this.excusedBefore = version;
		}
	}

	void excuseForGood(Replica replica, String why) {
		this.world.note("referee", "exception for " + replica + ":", why);
		this.excusedForGood.add(replica);
	}

	boolean isExcusedForGood(Replica replica) {
		return this.excusedForGood.contains(replica);
	}

	boolean isExcused(Replica replica) {
		return this.profile == Profile.TAMPERED
				&& (this.lastWrites.getOrDefault(replica, Long.MAX_VALUE) < this.excusedBefore
						|| this.excusedForGood.contains(replica));
	}

	void granted(Replica replica, Term term) {
		this.world.note(replica, "GRANTED with token", term.fencingToken());
		require(term.fencingToken() > this.highestToken || isExcused(replica) || !term.isValid(),
				"the fencing token did not grow");
		this.highestToken = Math.max(this.highestToken, term.fencingToken());
		this.grants++;
		this.terms.removeIf((held) -> held.replica == replica || !held.replica.alive);
		this.terms.add(new Held(replica, term));
		check();
		if (term.isValid()) {
			requireNoOtherWork(replica);
		}
	}

	void workBegins(Replica replica) {
		this.jobs++;
		requireNoOtherWork(replica);
	}

	private void requireNoOtherWork(Replica replica) {
		for (Held held : this.terms) {
			Replica other = held.replica;
			if (other != replica && other.alive && other.isWorking() && !isExcused(other) && !isExcused(replica)) {
				Limit limit = other.whyWorkMayOverlap();
				if (limit == null) {
					require(false, "two replicas work at once: " + other + " and " + replica);
				}
				else {
					this.limitsMet.add(limit);
				}
			}
		}
	}

	void lost(Replica replica) {
		require(this.profile != Profile.HEALTHY, "a leader that could renew has lost its term");
	}

	/** Returns how many terms are valid. */
	int check() {
		Replica leader = null;
		int valid = 0;
		for (Held held : this.terms) {
			if (held.replica.alive && held.replica instanceof StarterReplica starter) {
				starter.checkAnswers();
			}
			if (!held.replica.alive || !held.term.isValid()) {
				held.ended = true;
				continue;
			}
			if (held.ended) {
				require(false, "the term of " + held.replica + " revived");
			}
			valid++;
			if (!isExcused(held.replica)) {
				if (leader != null) {
					require(false, "two leaders: " + leader + " and " + held.replica);
				}
				leader = held.replica;
			}
		}
		timeOverlap(valid > 1);
		return valid;
	}

	private void timeOverlap(boolean overlapping) {
		if (overlapping && this.overlapSince == null) {
			this.overlapSince = this.world.now();
			this.overlapExcused = true;
			checkWhileOverlapping();
		}
		else if (!overlapping && this.overlapSince != null) {
			this.longestOverlap = Math.max(this.longestOverlap, this.world.now() - this.overlapSince);
			this.overlapSince = null;
		}
	}

	private void checkWhileOverlapping() {
		this.world.after(50 * World.MILLI, () -> {
			if (check() > 1) {
				checkWhileOverlapping();
			}
		});
	}

	boolean hasTerm(Replica replica) {
		return this.terms.stream().anyMatch((held) -> held.replica == replica && !held.ended);
	}

	Replica someLeader() {
		return this.terms.stream().filter((held) -> !held.ended).map((held) -> held.replica).findAny().orElse(null);
	}

	void require(boolean invariant, String violation) {
		if (!invariant) {
			this.world.fail(violation);
		}
	}

	Simulation.Outcome outcome(int scheduledRuns, int halts, long longestDeadline) {
		return new Simulation.Outcome(this.profile, this.grants, this.jobs, scheduledRuns, halts, this.limitsMet,
				this.overlapExcused, this.longestOverlap, longestDeadline);
	}

	/** Where the promise for work ends, although the one for terms holds. */
	enum Limit {

		PAUSE, NO_EXIT, CLOCK_RATE

	}

	private static final class Held {

		private final Replica replica;

		private final Term term;

		private boolean ended;

		Held(Replica replica, Term term) {
			this.replica = replica;
			this.term = term;
		}

	}

}
