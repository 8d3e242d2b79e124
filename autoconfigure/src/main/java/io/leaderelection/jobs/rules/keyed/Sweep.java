package io.leaderelection.jobs.rules.keyed;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

import io.leaderelection.jobs.rules.AttemptCounts;
import io.leaderelection.jobs.rules.Backlog;
import io.leaderelection.jobs.rules.ClockSkew;
import io.leaderelection.jobs.rules.keyed.OpenRun.Kind;
import org.jspecify.annotations.Nullable;

/**
 * Moves one range's progress on, for the replica that owns it. It knows each key's state
 * exactly, however little of that a Lease has room for.
 * <p>
 * Not thread-safe. No method takes time for each key.
 */
public final class Sweep {

	public static final long NEVER = Long.MAX_VALUE;

	/** For how long what is due waits for a fresh answer. */
	public static final long ANSWER_PATIENCE = 3000;

	/** No timer is exact, so a run that is this late is on time. */
	private static final long LEAST_PATIENCE = ANSWER_PATIENCE + 1000;

	/**
	 * A run can kill its process before any write has carried its start. After so many
	 * crashes, starts are stored first, until the sweep has caught up.
	 */
	private static final int CRASHES_BEFORE_CARE = 2;

	private static final int CHANGES_AT_ONCE = 500;

	/** The next owner's watch may still show an order that has been removed. */
	private static final long RECEIPT_KEPT_FOR = 60_000;

	private final Span inherited;

	private final long takenAt;

	private final Ledger ledger;

	private final OpenRuns open;

	private final Pass pass;

	/** With the last time at which each one's order was seen. */
	private final Map<Receipt, Long> receipts = new HashMap<>();

	/** Until its changes are applied, nothing else moves. */
	private @Nullable Revision revision;

	private Span.@Nullable Redo redo;

	/** When the answer in force was asked for, or the former while a revision lasts. */
	private long askedAt;

	/** Whether this owner has seen the pause, and so knows when it ends. */
	private boolean sawPause;

	private long orders;

	private int crashes;

	public Sweep(Span inherited, long now) {
		Span.Status status = inherited.status();
		this.inherited = inherited;
		this.takenAt = now;
		this.ledger = new Ledger(inherited);
		this.open = this.ledger.open;
		this.pass = this.ledger.pass;
		this.redo = inherited.redo();
		this.orders = status.orders();
		this.crashes = status.owned() ? status.crashes() + 1 : 0;
		inherited.runs()
			.forEach((run) -> this.ledger.put(run.tries().running() ? run.owedAgain(run.tries().died()) : run));
		inherited.receipts().forEach((receipt) -> this.receipts.put(receipt, now));
	}

	public KeyRange range() {
		return this.inherited.range();
	}

	/** The time after which runs are to be done again, for lack of a list. */
	public Optional<Instant> redoesAfter() {
		return Optional.ofNullable(this.redo).map((window) -> Instant.ofEpochMilli(window.after()));
	}

	// Keys

	public boolean knowsItsKeys() {
		return this.ledger.index != null && this.revision == null;
	}

	/** Whether it has any, or else its last owner had. */
	public boolean hasKeys() {
		DueIndex index = this.ledger.index;
		return (index != null) ? !index.keys().isEmpty() : this.inherited.showsKeys();
	}

	public Revision beginRevision() {
		return new Revision(this.ledger.index,
				(this.ledger.index != null) ? Span.plain(range(), this.pass.covered()) : this.inherited);
	}

	/**
	 * Goes by a compared answer, and applies some of its changes.
	 * @param asked when the application was asked for it
	 * @param dropped is told of each run that was owed for a key that has gone
	 * @return whether to call this again
	 */
	public boolean revise(Revision answer, long asked, Consumer<Turn.Dropped> dropped) {
		this.ledger.index = answer.index;
		this.revision = answer;
		for (int i = 0; i < CHANGES_AT_ONCE && !answer.changes.isEmpty(); i++) {
			Revision.Change change = answer.changes.remove();
			Key former = change.former();
			Key key = change.key();
			if (key == null) {
				long due = this.ledger.remove(Objects.requireNonNull(former), this.askedAt);
				if (due != NEVER) {
					dropped.accept(new Turn.Dropped((answer.basis != null) ? former.text() : null, due));
				}
			}
			else if (former != null) {
				this.ledger.reschedule(former, key, this.askedAt);
				waitAfterDeaths(key);
			}
			else {
				add(key, answer.basis == null);
			}
		}
		if (!answer.changes.isEmpty()) {
			return true;
		}
		this.revision = null;
		this.redo = null;
		this.askedAt = asked;
		this.ledger.endPassIfDone();
		return false;
	}

	private void add(Key key, boolean inherits) {
		if (this.open.get(key.position()) != null) {
			// It has come back before its last run has ended.
			return;
		}
		if (!inherits) {
			this.ledger.follow(key, this.askedAt, 0);
		}
		else if (this.redo != null && this.inherited.redoes(key.position())) {
			this.ledger.follow(key, this.redo.after(), this.inherited.covered());
		}
		else {
			this.ledger.follow(key, this.inherited.covered(), 0);
		}
	}

	/**
	 * Puts off the repeat of a run that has died, unless it is too late. Then a wait
	 * would make it look like a retry that is on time.
	 */
	private void waitAfterDeaths(Key key) {
		OpenRun run = this.open.get(key.position());
		KeyRules rules = key.rules();
		if (run != null && rules != null && run.tries().deaths() > 0 && !run.tries().running()
				&& run.tries().retryAt() == null && !isLate(run, rules, this.takenAt)) {
			this.ledger.put(run.with(rules.retries().afterDeath(run.tries(), Instant.ofEpochMilli(this.takenAt))));
		}
	}

	// Passes

	private long earliest() {
		return (this.ledger.index != null) ? this.ledger.index.earliest() : NEVER;
	}

	private boolean moves() {
		return knowsItsKeys() && !this.ledger.pause.lasts();
	}

	/**
	 * Keeps up with the clock, so that neighbouring spans are alike.
	 * @param awaited the time that a fresh answer is awaited for, or {@link #NEVER}
	 */
	public void idle(long awaited, long now) {
		long time = Math.min(now, awaited - 1);
		if (moves() && earliest() > time && time >= this.pass.until()) {
			this.pass.coverAll(time);
		}
	}

	/** What is due just when the keys are read waits for that answer. */
	private long passTime(long awaited, long now) {
		return (earliest() <= awaited) ? Math.min(now, awaited - 1) : now;
	}

	public boolean hasDueKey(long awaited, long now) {
		return earliest() <= passTime(awaited, now) && moves();
	}

	/**
	 * Looks at the next key that may be due, or at several if their starts are to be
	 * stored first.
	 */
	public void openRuns(int room, long awaited, long now) {
		for (int i = isCareful() ? room : 1; i > 0 && hasDueKey(awaited, now); i--) {
			if (!isInAPass()) {
				this.pass.begin(passTime(awaited, now));
			}
			this.ledger.visitNext();
		}
	}

	public boolean isInAPass() {
		return this.pass.isUnderWay();
	}

	/** Whether each start is stored before its run. */
	public boolean isCareful() {
		return this.crashes >= CRASHES_BEFORE_CARE;
	}

	/** How far a clock has brought the progress. */
	public long reached() {
		return this.pass.until();
	}

	public boolean isFromTheFuture(long now) {
		return Math.max(reached(), this.ledger.pause.until()) > now + ClockSkew.MOST.toMillis();
	}

	/**
	 * A copy with no time later than now, for progress that a wrong clock has made.
	 * Called when no attempt is in progress.
	 */
	public Sweep broughtBackTo(long now) {
		List<OpenRun> runs = this.open.all().stream().map(OpenRun::unannounced).map((run) -> {
			AttemptCounts tries = run.tries();
			return new OpenRun(run.position(), run.kind(), Math.min(run.due(), now), Math.min(run.covered(), now),
					(tries.retryAt() != null) ? tries.waitingUntil(Instant.ofEpochMilli(now)) : tries, run.ordered(),
					run.again(), 0, run.then());
		}).toList();
		return new Sweep(new Span(range(), 0, Math.min(this.pass.covered(), now), now,
				new Span.Status(Pause.NONE, this.orders, 0, false), runs, null, 0, receipts()), now);
	}

	// Orders

	/** What was due before a pause stays owed. */
	public void setPaused(boolean paused, long now) {
		Pause pause = this.ledger.pause;
		if (paused) {
			this.ledger.pause = pause.seenAt(now);
		}
		else if (pause.lasts()) {
			this.ledger.pause = (this.sawPause ? pause.seenAt(now) : pause).ended();
		}
		this.sawPause = paused;
		if (paused && !pause.lasts()) {
			this.open.queue(false)
				.stream()
				.takeWhile((run) -> run.tries().running())
				.toList()
				.forEach((run) -> this.ledger.put(run.unannounced()));
		}
	}

	public boolean hasTaken(KeyOrder order) {
		return order.serial() <= this.orders;
	}

	public void countAsTaken(KeyOrder order) {
		this.orders = order.serial();
	}

	public boolean hasTaken(Receipt order) {
		return this.receipts.containsKey(order);
	}

	public void countAsTaken(Receipt order, long now) {
		this.receipts.put(order, now);
	}

	/** Drops the receipts of orders that have long been gone. */
	public void keepReceipts(Set<Receipt> present, long now) {
		this.receipts.replaceAll((receipt, seenAt) -> present.contains(receipt) ? now : seenAt);
		this.receipts.values().removeIf((seenAt) -> seenAt < now - RECEIPT_KEPT_FOR);
	}

	/**
	 * Owes a key an attempt now, unless it has no schedule.
	 * @param due {@code null} for the run that is owed, or else one that is due now
	 */
	public boolean order(String key, @Nullable Long due, long now) {
		Key known = this.ledger.key(KeyRange.positionOf(key));
		if (known == null || known.rules() == null) {
			return false;
		}
		this.ledger.order(known, due, now);
		return true;
	}

	// Attempts

	public boolean hasTurn(Chance chance) {
		return ready(chance) != null;
	}

	private @Nullable OpenRun ready(Chance chance) {
		if (this.open.queue(chance.forRetries()).isEmpty() || !knowsItsKeys()) {
			return null;
		}
		for (OpenRun run : this.open.queue(chance.forRetries())) {
			if (!isReady(run, chance) || (mustBeAnnounced(run) && chance.room() <= 0)) {
				break;
			}
			if (keepsApart(run, chance.suspects(), chance.now())) {
				return run;
			}
		}
		return null;
	}

	private boolean isReady(OpenRun run, Chance chance) {
		return run.readyAt() <= chance.readyBy() && (run.ordered() || !this.ledger.pause.lasts());
	}

	private boolean keepsApart(OpenRun run, Suspects suspects, long now) {
		return run.tries().running() || !run.isOnItsLastChance()
				|| suspects.allowLastChance(Math.max(run.nextAttempt(), this.takenAt), now);
	}

	/** Called if it {@linkplain #hasTurn has one}. */
	public Turn turn(Chance chance) {
		long now = chance.now();
		OpenRun run = Objects.requireNonNull(ready(chance));
		Key key = Objects.requireNonNull(this.ledger.key(run.position()));
		KeyRules rules = Objects.requireNonNull(key.rules());
		if (run.tries().hasDiedTooOften()) {
			this.ledger.finish(run, true, now);
			return new Turn.GivenUp(key, run.due());
		}
		long skipTo = skipTo(run, key, now);
		if (skipTo != 0) {
			this.ledger.finish(run.as(run.kind(), skipTo), run.hasFailed(), now);
			return new Turn.Skipped(key, run.due());
		}
		if (mustBeAnnounced(run)) {
			announce(chance);
			return new Turn.Store(run.ordered());
		}
		OpenRun started = run.tries().running() ? run : run.with(run.tries().begun());
		this.open.begin(started);
		boolean merges = run.kind() == Kind.SCHEDULED && run.covered() > run.due()
				&& this.ledger.dueAfter(key, run.due()) <= run.covered();
		return new Turn.Start(key, rules, run.due(), merges ? run.covered() : run.due(), started.tries().count());
	}

	/** The time up to which the key's due times are given up, or 0 if the run is made. */
	private long skipTo(OpenRun run, Key key, long now) {
		KeyRules rules = Objects.requireNonNull(key.rules());
		if (isLate(run, rules, now)) {
			return Math.max((run.kind() == Kind.EXTRA) ? run.covered() : run.due(), oldestOnTime(rules, now) - 1);
		}
		if (!rules.each() || run.kind() != Kind.SCHEDULED || run.ordered() || run.tries().count() > 0
				|| run.isRedone()) {
			return 0;
		}
		long kept = Backlog.oldestKept((time) -> this.ledger.dueAfter(key, time), run.due(), now);
		return (kept > run.due()) ? kept - 1 : 0;
	}

	/** A run that is redone may stand for a retry, which is late only by its own time. */
	private static boolean isLate(OpenRun run, KeyRules rules, long now) {
		return !run.ordered() && !run.tries().running() && !run.isRedone()
				&& run.nextAttempt() < oldestOnTime(rules, now);
	}

	private static long oldestOnTime(KeyRules rules, long now) {
		Duration within = rules.catchUpWithin();
		return (within != null) ? now - Math.max(within.toMillis(), LEAST_PATIENCE) : 0;
	}

	/**
	 * To announce a start is to store it before the run begins. So an order counts once,
	 * and a death is counted at all.
	 */
	private boolean mustBeAnnounced(OpenRun run) {
		return !run.tries().running() && (run.ordered() || run.tries().deaths() > 0 || isCareful());
	}

	/** Records starts ahead of time, as many as can share one write. */
	private void announce(Chance chance) {
		long now = chance.now();
		this.open.queue(chance.forRetries())
			.stream()
			.takeWhile((run) -> isReady(run, chance))
			.filter((run) -> mustBeAnnounced(run) && !run.tries().hasDiedTooOften()
					&& keepsApart(run, chance.suspects(), now)
					&& skipTo(run, Objects.requireNonNull(this.ledger.key(run.position())), now) == 0)
			.limit(chance.room())
			.sorted(Comparator.comparing(OpenRun::isOnItsLastChance))
			.toList()
			.forEach((run) -> {
				if (keepsApart(run, chance.suspects().and(suspects(now)), now)) {
					this.open.announce(run.with(run.tries().begun()), now);
				}
			});
	}

	/**
	 * After a crash, runs that are due count too, since one of them may have caused it.
	 */
	public Suspects suspects(long now) {
		Suspects announced = this.open.suspects(now);
		boolean moreToCome = this.crashes > 0 && !this.ledger.pause.lasts() && (!knowsItsKeys() || earliest() <= now
				|| (!this.open.queue(false).isEmpty() && this.open.queue(false).first().readyAt() <= now));
		return moreToCome ? new Suspects(announced.waiting(), true, announced.lastChance()) : announced;
	}

	public void succeeded(Turn.Start attempt, long now) {
		this.ledger.finish(this.open.end(attempt.key().position()), false, now);
	}

	/** Returns when the run is tried again, if it is. */
	public @Nullable Instant failed(Turn.Start attempt, long now) {
		OpenRun run = this.open.end(attempt.key().position());
		Optional<AttemptCounts> retry = attempt.rules().retries().afterFailure(run.tries(), Instant.ofEpochMilli(now));
		if (retry.isEmpty() || this.ledger.key(run.position()) == null) {
			this.ledger.finish(run, true, now);
			return null;
		}
		this.ledger.putBack(run.with(retry.get()).withOrders(run.again(), false));
		return retry.get().retryAt();
	}

	/** For an attempt that a handover stopped, which is not held against the run. */
	public void cutShort(Turn.Start attempt) {
		OpenRun run = this.open.end(attempt.key().position());
		this.ledger.putBack(run.owedAgain(run.tries().handedOver()));
	}

	/** The first time still to come at which a key or a retry is due. */
	public long wakeAt(long now) {
		return Math.min((earliest() > now) ? earliest() : NEVER, this.open.nextReadyAt(now));
	}

	// What is shown and stored

	public KeyState stateOf(String key) {
		return KeyState.of(this.ledger, KeyRange.positionOf(key));
	}

	/**
	 * The progress as it stands.
	 * @param owned {@code false} once no run is left, and none will begin
	 */
	public List<Span> spans(long version, boolean owned) {
		List<OpenRun> runs = new ArrayList<>(this.open.all());
		// Changes that are still to be applied may owe runs.
		long next = knowsItsKeys() ? earliest() : this.inherited.next();
		long oldest = (this.redo != null) ? this.redo.after() : this.pass.covered();
		// Until it has caught up, the key that killed the last owner may still be to
		// come.
		boolean caughtUp = knowsItsKeys() && this.pass.covered() >= this.takenAt;
		for (OpenRun run : runs) {
			next = run.isOwed() ? Math.min(next, run.owedAfter() + 1) : next;
			oldest = Math.min(oldest, run.owedAfter());
			caughtUp &= !run.isOwed() || run.due() > this.takenAt || run.hasBeenTried() || this.open.hasBegun(run);
		}
		this.crashes = caughtUp ? 0 : this.crashes;
		if (!owned) {
			runs.replaceAll(OpenRun::unannounced);
		}
		Pause pause = this.ledger.pause;
		Span.Status status = new Span.Status((pause.lasts() || pause.until() > oldest) ? pause : Pause.NONE,
				this.orders, this.crashes, owned);
		List<Span> spans = new ArrayList<>();
		long[] edges = this.pass.edges();
		for (int i = 1; i < edges.length; i++) {
			spans.add(new Span(range(), version, this.pass.coveredAt(edges[i - 1]), next, status, runs, this.redo, 0,
					receipts())
				.cutTo(new KeyRange(edges[i - 1], edges[i])));
		}
		return spans;
	}

	private List<Receipt> receipts() {
		return this.receipts.keySet()
			.stream()
			.sorted(Comparator.comparingLong(Receipt::position).thenComparingLong(Receipt::mark))
			.toList();
	}

}
