package io.leaderelection.jobs.rules.keyed;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

import io.leaderelection.jobs.rules.AttemptCounts;
import org.jspecify.annotations.Nullable;

/**
 * Moves one range's progress on, for the replica that owns it.
 * <p>
 * A <em>pass</em> fixes a time, and opens a run for each key that is due by then, in the
 * order of their positions. So two times and a cursor say how far every key has come, and
 * only open runs are listed. A pass waits for no run to end.
 * <p>
 * Not thread-safe.
 */
public final class Sweep {

	public static final long NEVER = Long.MAX_VALUE;

	/** Progress from further in the future was made by a clock that is wrong. */
	private static final long MOST_SKEW = Duration.ofHours(1).toMillis();

	/** No timer is exact, so a run that is this late is on time. */
	private static final long LEAST_PATIENCE = 1000;

	/**
	 * A run can kill its process before any write has carried its start. After so many
	 * crashes, starts are stored first, until the sweep has caught up.
	 */
	private static final int CRASHES_BEFORE_CARE = 2;

	private static final int STARTS_IN_ONE_WRITE = 64;

	/** For all ranges of a job together. */
	private static final int MOST_PARKED = 64;

	private final Span inherited;

	private final long takenAt;

	private final OpenRuns open = new OpenRuns();

	/** Absent until the keys are known. Until then, progress does not move. */
	private @Nullable DueIndex index;

	/**
	 * The keys from the cursor on have come this far, and those before it to
	 * {@link #until}.
	 */
	private long covered;

	private long until;

	private long cursor;

	private Pause pause;

	/** Whether this owner has seen the pause, and so knows when it ends. */
	private boolean sawPause;

	private long orders;

	private int crashes;

	public Sweep(Span inherited, long now) {
		Span.Status status = inherited.status();
		this.inherited = inherited;
		this.takenAt = now;
		this.pause = status.pause();
		this.orders = status.orders();
		this.crashes = status.owned() ? status.crashes() + 1 : 0;
		coverAll(inherited.covered());
		inherited.runs().forEach((run) -> put(run.tries().running() ? run.owedAgain(run.tries().died()) : run));
	}

	public KeyRange range() {
		return this.inherited.range();
	}

	// Keys

	/**
	 * Goes by these keys from now on.
	 * @param all by position; those of other ranges are passed over
	 */
	public void setKeys(List<Key> all, long now) {
		idleUntil(now);
		List<Key> keys = all.subList(DueIndex.indexOf(all, range().from()), DueIndex.indexOf(all, range().to()));
		index(keys);
		for (OpenRun run : this.open.all()) {
			if (this.open.hasBegun(run)) {
				continue;
			}
			if (run.isParked() || key(run.position()) == null) {
				finish(run, now);
			}
			else {
				put(isRunnable(run.position()) ? run : unannounced(run));
			}
		}
		for (Key key : keys) {
			if (key.rules() == null && this.open.parked() < MOST_PARKED * range().share()
					&& this.open.get(key.position()) == null) {
				put(OpenRun.of(key.position(), OpenRun.PARKED, coveredAt(key.position())));
			}
		}
	}

	private void index(List<Key> keys) {
		this.index = new DueIndex(keys, (key) -> dueAfter(key, coveredAt(key.position())));
		endPassIfDone();
	}

	private void reindex() {
		if (this.index != null) {
			index(this.index.keys());
		}
	}

	private @Nullable Key key(long position) {
		return (this.index != null) ? this.index.find(position) : null;
	}

	private long dueAfter(Key key, long time) {
		KeyRules rules = key.rules();
		if (rules == null) {
			return NEVER;
		}
		long due = rules.times().after(key.position(), time);
		return this.pause.hides(due) ? rules.times().after(key.position(), this.pause.until()) : due;
	}

	private boolean isRunnable(long position) {
		Key key = key(position);
		return key != null && key.rules() != null;
	}

	private void put(OpenRun run) {
		this.open.put(run, isRunnable(run.position()));
	}

	// Passes

	private long coveredAt(long position) {
		return (position < this.cursor) ? this.until : this.covered;
	}

	private void coverAll(long time) {
		this.covered = time;
		this.until = time;
		this.cursor = range().from();
	}

	/**
	 * Keeps up with the clock, so that a new key gets no due time from before it came.
	 */
	private void idleUntil(long now) {
		if (this.index != null && !this.pause.lasts() && this.index.earliest() > now && now >= this.until) {
			coverAll(now);
		}
	}

	public boolean hasDueKey(long now) {
		return this.index != null && !this.pause.lasts() && this.index.earliest() <= now;
	}

	/**
	 * Opens the run of the next key that is due, or of several if their starts are to be
	 * stored first.
	 * @param room how many more runs may be open
	 */
	public void openRuns(int room, long now) {
		int most = Math.min(room, isCareful() ? STARTS_IN_ONE_WRITE : 1);
		for (int i = 0; i < most && hasDueKey(now); i++) {
			DueIndex due = Objects.requireNonNull(this.index);
			if (!isInAPass()) {
				this.until = now;
			}
			DueIndex.Due first = due.takeFirst(this.until, (key) -> dueAfter(key, this.until));
			long position = first.key().position();
			this.cursor = position + 1;
			// A run that is open already is followed by another when it ends.
			if (this.open.get(position) == null) {
				this.open.put(OpenRun.of(position, first.at(), this.until), true);
			}
			endPassIfDone();
		}
	}

	public boolean isInAPass() {
		return this.until != this.covered;
	}

	private void endPassIfDone() {
		if (this.index != null && this.index.earliest() > this.until) {
			coverAll(this.until);
		}
	}

	private boolean isCareful() {
		return this.crashes >= CRASHES_BEFORE_CARE;
	}

	/** Starts afresh if the progress lies far in the future, and says whether it did. */
	public boolean discardIfFromTheFuture(long now) {
		if (Math.max(this.until, this.pause.until()) <= now + MOST_SKEW) {
			return false;
		}
		coverAll(Math.min(this.covered, now));
		this.pause = Pause.NONE;
		reindex();
		for (OpenRun run : this.open.all()) {
			AttemptCounts tries = run.tries();
			put(new OpenRun(run.position(), Math.min(run.due(), now), Math.min(run.covered(), now),
					(tries.retryAt() != null) ? tries.waitingUntil(Instant.ofEpochMilli(now)) : tries, run.ordered(),
					run.again()));
		}
		return true;
	}

	/** How far a clock has brought the progress. */
	public long reached() {
		return this.until;
	}

	// Orders

	/** What was due before a pause stays owed. */
	public void setPaused(boolean paused, long now) {
		boolean changes = paused != this.pause.lasts();
		if (paused) {
			this.pause = this.pause.seenAt(now);
		}
		else if (changes) {
			this.pause = (this.sawPause ? this.pause.seenAt(now) : this.pause).ended();
			reindex();
		}
		this.sawPause = paused;
		if (paused && changes) {
			List.copyOf(this.open.queue()).forEach((run) -> put(unannounced(run)));
		}
	}

	public boolean isToTake(KeyOrder order) {
		return this.index != null && order.serial() > this.orders;
	}

	/**
	 * Takes the next order. Returns {@code false} if it is for this range, but for no
	 * key.
	 */
	public boolean take(KeyOrder order, long now) {
		this.orders = order.serial();
		long position = KeyRange.positionOf(order.key());
		if (!isRunnable(position)) {
			return !range().contains(position);
		}
		OpenRun run = Objects.requireNonNullElse(this.open.get(position),
				OpenRun.of(position, now, coveredAt(position)));
		put(this.open.hasBegun(run) ? run.withOrders(run.ordered(), true) : run.withOrders(true, false));
		return true;
	}

	// Attempts

	/**
	 * Whether there is something to do for an open run.
	 * @param suspects those of all the job's sweeps
	 */
	public boolean hasTurn(Suspects suspects, long now) {
		return ready(suspects, now) != null;
	}

	private @Nullable OpenRun ready(Suspects suspects, long now) {
		for (OpenRun run : this.open.queue()) {
			if (run.readyAt() > now) {
				break;
			}
			if (mayBegin(run, suspects)) {
				return run;
			}
		}
		return null;
	}

	private boolean mayBegin(OpenRun run, Suspects suspects) {
		if (this.pause.lasts() && !run.ordered()) {
			return false;
		}
		return !mustBeAnnounced(run)
				|| (run.isOnItsLastChance() ? suspects == Suspects.NONE : suspects != Suspects.LAST_CHANCE);
	}

	/** Called if it {@linkplain #hasTurn has one}. */
	public Turn turn(Suspects suspects, long now) {
		OpenRun run = Objects.requireNonNull(ready(suspects, now));
		Key key = Objects.requireNonNull(key(run.position()));
		KeyRules rules = Objects.requireNonNull(key.rules());
		if (run.tries().hasDiedTooOften()) {
			finish(run, now);
			return new Turn.GivenUp(key, run.due());
		}
		if (isLate(run, rules, now)) {
			this.open.remove(run);
			follow(key, Math.min(run.covered(), Math.max(run.due(), oldestOnTime(rules, now) - 1)));
			return new Turn.Skipped(key, run.due());
		}
		if (mustBeAnnounced(run)) {
			announce(suspects, now);
			return new Turn.Store();
		}
		OpenRun started = run.tries().running() ? run : run.with(run.tries().begun());
		this.open.begin(started);
		return new Turn.Start(key, rules, run.due(), started.tries().count());
	}

	private static boolean isLate(OpenRun run, KeyRules rules, long now) {
		return !run.ordered() && !run.tries().running() && run.nextAttempt() < oldestOnTime(rules, now);
	}

	private static long oldestOnTime(KeyRules rules, long now) {
		Duration within = rules.catchUpWithin();
		return (within != null) ? now - Math.max(within.toMillis(), LEAST_PATIENCE) : 0;
	}

	/** So that an order counts once, and a death is counted at all. */
	private boolean mustBeAnnounced(OpenRun run) {
		return !run.tries().running() && (run.ordered() || run.tries().deaths() > 0 || isCareful());
	}

	/** Records starts ahead of time, as many as can share one write. */
	private void announce(Suspects suspects, long now) {
		for (OpenRun run : List.copyOf(this.open.queue())) {
			KeyRules rules = Objects.requireNonNull(Objects.requireNonNull(key(run.position())).rules());
			if (run.readyAt() <= now && mustBeAnnounced(run) && !run.tries().hasDiedTooOften()
					&& mayBegin(run, suspects.and(suspects())) && !isLate(run, rules, now)) {
				this.open.announce(run.with(run.tries().begun()));
			}
		}
	}

	/** Takes back the start of a run that has not begun. */
	private static OpenRun unannounced(OpenRun run) {
		AttemptCounts tries = run.tries();
		return tries.running()
				? run.with(new AttemptCounts(tries.count() - 1, tries.failures(), tries.deaths(), false, null)) : run;
	}

	public Suspects suspects() {
		return this.open.suspects();
	}

	public void succeeded(Turn.Start attempt, long now) {
		finish(this.open.end(attempt.key().position()), now);
	}

	/** Returns when the run is tried again, if it is. */
	public @Nullable Instant failed(Turn.Start attempt, long now) {
		OpenRun run = this.open.end(attempt.key().position());
		Optional<AttemptCounts> retry = attempt.rules().retries().afterFailure(run.tries(), Instant.ofEpochMilli(now));
		if (retry.isEmpty() || key(run.position()) == null) {
			finish(run, now);
			return null;
		}
		put(run.with(retry.get()).withOrders(run.again(), false));
		return retry.get().retryAt();
	}

	/** For an attempt that a handover stopped, which is not held against the run. */
	public void cutShort(Turn.Start attempt) {
		OpenRun run = this.open.end(attempt.key().position());
		put(run.owedAgain(run.tries().handedOver()));
	}

	private void finish(OpenRun run, long now) {
		this.open.remove(run);
		Key key = key(run.position());
		if (key != null && run.again()) {
			put(OpenRun.of(run.position(), Math.max(now, run.due() + 1), run.covered()).withOrders(true, false));
		}
		else if (key != null) {
			follow(key, run.covered());
		}
	}

	/**
	 * Opens one run for the due times that passes went by while the key had an open one.
	 */
	private void follow(Key key, long since) {
		long due = dueAfter(key, since);
		if (key.rules() == null) {
			put(OpenRun.of(key.position(), OpenRun.PARKED, since));
		}
		else if (due <= coveredAt(key.position())) {
			put(OpenRun.of(key.position(), due, coveredAt(key.position())));
		}
	}

	/** How many count against the limit. */
	public int openRuns() {
		return this.open.unparked();
	}

	/** The first time still to come at which a key or a retry is due. */
	public long wakeAt(long now) {
		long earliest = (this.index != null && this.index.earliest() > now) ? this.index.earliest() : NEVER;
		for (OpenRun run : this.open.queue()) {
			if (run.readyAt() > now) {
				return Math.min(earliest, run.readyAt());
			}
		}
		return earliest;
	}

	// What is stored

	/**
	 * The progress as it stands.
	 * @param owned {@code false} once no run is left, and none will begin
	 */
	public List<Span> spans(long version, boolean owned, long now) {
		idleUntil(now);
		List<OpenRun> runs = this.open.all().stream().map((run) -> owned ? run : unannounced(run)).toList();
		// Until it has caught up, the key that killed the last owner may still be to
		// come.
		if (this.covered >= this.takenAt && this.open.queue().stream().allMatch(OpenRun::hasBeenTried)) {
			this.crashes = 0;
		}
		long next = (this.index != null) ? this.index.earliest() : this.inherited.next();
		long oldest = this.covered;
		for (OpenRun run : runs) {
			next = run.isParked() ? next : Math.min(next, run.due());
			oldest = Math.min(oldest, run.covered());
		}
		Span.Status status = new Span.Status(
				(this.pause.lasts() || this.pause.until() > oldest) ? this.pause : Pause.NONE, this.orders,
				this.crashes, owned);
		List<Span> spans = new ArrayList<>();
		if (this.cursor > range().from()) {
			spans.add(new Span(range(), version, this.until, next, status, runs)
				.cutTo(new KeyRange(range().from(), this.cursor)));
		}
		if (this.cursor < range().to()) {
			spans.add(new Span(range(), version, this.covered, next, status, runs)
				.cutTo(new KeyRange(this.cursor, range().to())));
		}
		return spans;
	}

}
