package io.leaderelection.simulation;

import java.util.ArrayList;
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

	private final List<Held> terms = new ArrayList<>();

	private final Map<Replica, Long> lastWrites = new IdentityHashMap<>();

	private final Set<Replica> excusedForGood = new HashSet<>();

	private long excusedBefore;

	private long highestToken;

	private int grants;

	private boolean overlapExcused;

	Referee(World world) {
		this.world = world;
	}

	void wrote(Replica writer, long version) {
		this.lastWrites.put(writer, version);
	}

	void excuseEarlierWriters(long version, String why) {
		this.world.note("referee", "exception:", why);
		this.excusedBefore = version;
	}

	void excuseForGood(Replica replica, String why) {
		this.world.note("referee", "exception for " + replica + ":", why);
		this.excusedForGood.add(replica);
	}

	private boolean isExcused(Replica replica) {
		return this.lastWrites.getOrDefault(replica, Long.MAX_VALUE) < this.excusedBefore
				|| this.excusedForGood.contains(replica);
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
	}

	/** Returns how many terms are valid. */
	int check() {
		Replica leader = null;
		int valid = 0;
		for (Held held : this.terms) {
			if (!held.replica.alive || !held.term.isValid()) {
				held.ended = true;
				continue;
			}
			if (held.ended) {
				throw new World.Violation("the term of " + held.replica + " revived");
			}
			valid++;
			if (!isExcused(held.replica)) {
				if (leader != null) {
					throw new World.Violation("two leaders: " + leader + " and " + held.replica);
				}
				leader = held.replica;
			}
		}
		this.overlapExcused |= valid > 1;
		return valid;
	}

	boolean hasTerm(Replica replica) {
		return this.terms.stream().anyMatch((held) -> held.replica == replica && !held.ended);
	}

	Replica someLeader() {
		return this.terms.stream().filter((held) -> !held.ended).map((held) -> held.replica).findAny().orElse(null);
	}

	void require(boolean invariant, String violation) {
		if (!invariant) {
			throw new World.Violation(violation);
		}
	}

	int grants() {
		return this.grants;
	}

	boolean overlapExcused() {
		return this.overlapExcused;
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
