package io.leaderelection.queue.driver;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Function;

import io.leaderelection.election.driver.Election;
import io.leaderelection.election.rules.ElectionSettings;
import io.leaderelection.election.rules.Failure;
import io.leaderelection.election.rules.LeaseRecord;
import io.leaderelection.election.rules.Reply;
import io.leaderelection.election.rules.Timings;
import io.leaderelection.queue.rules.Agenda;
import io.leaderelection.queue.rules.Board;
import org.jspecify.annotations.Nullable;

/**
 * Passes keys that no longer exist from replica to replica, through the {@link Board}.
 * <p>
 * A replica has seen every event since it could first list its keys. For those before, it
 * asks once, and all post what they remember. Each also posts when a term of its own ends
 * and when it stops, since it may not be there to be asked. The driver's lock guards it.
 */
final class Relay {

	private static final int MOST_UNSENT = 100_000;

	/** More than this many keys seldom fit, and each try costs time. */
	private static final int MOST_AT_ONCE = 1000;

	private static final int MOST_TRIES = 5;

	private final String queue;

	private final Election election;

	private final BoardStore store;

	private final Object lock;

	private final Map<String, Boolean> considered = new LinkedHashMap<>();

	/** What is to be posted, in order, and whether each is known to be unfinished. */
	private final Map<String, Boolean> unsent = new LinkedHashMap<>();

	/** How often keys have been added to those. */
	private long posts;

	private final Map<String, Taken> taken = new HashMap<>();

	/** What is to be taken off, with the serial of its posting. */
	private final Map<String, Long> done = new LinkedHashMap<>();

	private volatile WriteGate gate = WriteGate.BEFORE_START;

	private volatile boolean stopped;

	private boolean wantsToAsk;

	private boolean hasAsked;

	private long lastAsk;

	private OptionalLong answerAgainAt = OptionalLong.empty();

	private boolean writing;

	Relay(String queue, Election election, BoardStore store, Object lock) {
		this.queue = queue;
		this.election = election;
		this.store = store;
		this.lock = lock;
	}

	void ask() {
		this.wantsToAsk = !this.hasAsked;
	}

	/**
	 * Whether to post now. Each ask is answered twice, since this replica's informer may
	 * not yet have shown it an event from before.
	 */
	boolean isAsked() {
		long askedAt = new Board(stored()).askedAt();
		long now = this.election.now();
		boolean again = this.answerAgainAt.isPresent() && now >= this.answerAgainAt.getAsLong();
		boolean anew = askedAt != this.lastAsk;
		this.lastAsk = askedAt;
		if (anew || again) {
			this.answerAgainAt = anew ? OptionalLong.of(now + informerLag()) : OptionalLong.empty();
		}
		return anew || again;
	}

	/** Takes keys to post, if the next listing shows that they no longer exist. */
	void consider(Map<String, Boolean> latestFirst) {
		putInFront(latestFirst, this.considered);
	}

	boolean isConsidering() {
		return !this.considered.isEmpty();
	}

	void postAllBut(List<String> listed) {
		listed.forEach(this.considered::remove);
		if (isConsidering()) {
			putInFront(this.considered, this.unsent);
			this.considered.clear();
			this.posts++;
		}
	}

	/** The unfinished go first, and then the latest. */
	private static void putInFront(Map<String, Boolean> latestFirst, Map<String, Boolean> keys) {
		Map<String, Boolean> all = new LinkedHashMap<>(latestFirst);
		keys.forEach((key, unfinished) -> all.merge(key, unfinished, Boolean::logicalOr));
		keys.clear();
		all.entrySet()
			.stream()
			.sorted(Map.Entry.<String, Boolean>comparingByValue().reversed())
			.limit(MOST_UNSENT)
			.forEach((each) -> keys.put(each.getKey(), each.getValue()));
	}

	/**
	 * Adds the posted keys that are this replica's, and finds those that are done. A run
	 * that read a lagging cache does not do: the event that follows must have run too.
	 * @param openTenureOf gives the tenure in which a key may run now, if any
	 */
	void deliver(Agenda agenda, Function<String, @Nullable Tenure> openTenureOf) {
		long now = this.election.now();
		Map<String, Long> posted = new Board(stored()).keysOf(this.queue);
		this.taken.keySet().retainAll(posted.keySet());
		this.done.clear();
		posted.forEach((key, postedAt) -> {
			Tenure tenure = openTenureOf.apply(key);
			Taken before = this.taken.get(key);
			if (tenure == null) {
				this.taken.remove(key);
			}
			else if (before == null || before.postedAt() != postedAt || !before.tenure().equals(tenure)) {
				this.taken.put(key, new Taken(postedAt, tenure, now));
				agenda.add(key, now);
			}
			else if (now - before.at() >= informerLag() && !agenda.awaitsRun(key)) {
				this.done.put(key, postedAt);
			}
		});
	}

	/** Writes what there is to write. If that fails, the next renewal brings a try. */
	void write() {
		this.gate = this.gate.after(this.election.status(), timings());
		write(MOST_TRIES);
	}

	private void write(int tries) {
		if (this.writing || (!this.wantsToAsk && this.unsent.isEmpty() && this.done.isEmpty()) || !mayWrite()) {
			return;
		}
		Write write = new Write();
		if (write.applyTo(stored()).isChanged()) {
			this.writing = true;
			try {
				this.store.change(write::change, (reply) -> answered(write, reply, tries));
			}
			catch (OutOfMemoryError noThread) {
				// It is tried again like any write that fails.
				this.writing = false;
			}
		}
	}

	private boolean mayWrite() {
		return this.gate.isOpen(this.election.now(), timings(), this.stopped);
	}

	private void answered(Write write, Reply reply, int tries) {
		synchronized (this.lock) {
			this.writing = false;
			boolean stored = !(reply instanceof Failure) && write.changedBoard;
			if (stored) {
				this.hasAsked |= write.asks;
				this.wantsToAsk &= !write.asks;
				write.done.forEach(this.done::remove);
				// What came meanwhile may be a later event of the same key.
				if (write.posts == this.posts) {
					write.keys.keySet().forEach(this.unsent::remove);
				}
			}
			Failure.Kind failed = (reply instanceof Failure failure) ? failure.kind() : null;
			// One that never stands may have a Role that only reads.
			if (failed == Failure.Kind.REFUSED && this.election.settings().has(ElectionSettings.Option.NEVER_STANDS)) {
				this.unsent.clear();
			}
			boolean lostRace = failed == Failure.Kind.CONFLICT;
			if (tries > 1 && (lostRace || this.stopped || (stored && write.posts != this.posts))) {
				write(tries - 1);
			}
		}
	}

	void setStopped(boolean stopped) {
		this.stopped = stopped;
	}

	boolean isStopped() {
		return this.stopped;
	}

	boolean isBusy() {
		return this.writing || isConsidering();
	}

	/** How many keys that are known to be unfinished have not been posted. */
	long unposted() {
		return this.unsent.values().stream().filter(Boolean::booleanValue).count();
	}

	private @Nullable String stored() {
		return this.election.orders().get(LeaseRecord.QUEUES);
	}

	/** How far behind another replica's an informer may be. */
	private long informerLag() {
		return Math.min(timings().leaseDuration(), 60 * Timings.SECOND);
	}

	private Timings timings() {
		return this.election.settings().timings();
	}

	private record Taken(long postedAt, Tenure tenure, long at) {
	}

	/** One attempt. It has its own copies, since the store calls it without the lock. */
	private final class Write {

		final boolean asks = Relay.this.wantsToAsk;

		final Map<String, Long> done = new LinkedHashMap<>(Relay.this.done);

		final long posts = Relay.this.posts;

		/** Those that have fitted so far. */
		final Map<String, Boolean> keys = new LinkedHashMap<>();

		boolean changedBoard;

		Write() {
			Relay.this.unsent.entrySet()
				.stream()
				.limit(MOST_AT_ONCE)
				.forEach((each) -> this.keys.put(each.getKey(), each.getValue()));
		}

		Board applyTo(@Nullable String stored) {
			Board board = new Board(stored);
			if (this.asks) {
				board.ask();
			}
			this.done.forEach((key, postedAt) -> board.remove(Relay.this.queue, key, postedAt));
			this.keys.entrySet().removeIf((each) -> !board.post(Relay.this.queue, each.getKey(), each.getValue()));
			return board;
		}

		/** The read that comes before this may have been slow. */
		@Nullable String change(@Nullable String stored) {
			Board board = applyTo(stored);
			this.changedBoard = board.isChanged() && mayWrite();
			return this.changedBoard ? board.text() : stored;
		}

	}

}
