package io.leaderelection.jobs.rules.keyed;

import java.util.Objects;

import io.leaderelection.jobs.rules.keyed.OpenRun.Kind;
import org.jspecify.annotations.Nullable;

/**
 * What each key of a range owes. Most keys have come as far as the {@link Pass}, and any
 * number of others have an {@link OpenRun}. This opens runs, and the {@link Sweep} makes
 * attempts at them.
 */
final class Ledger {

	final OpenRuns open = new OpenRuns();

	final Pass pass;

	/** Absent until the keys are known. Until then, progress does not move. */
	@Nullable DueIndex index;

	Pause pause;

	Ledger(Span inherited) {
		this.pass = new Pass(inherited.range(), inherited.covered());
		this.pause = inherited.status().pause();
	}

	@Nullable Key key(long position) {
		return (this.index != null) ? this.index.find(position) : null;
	}

	@Nullable KeyRules rules(long position) {
		Key key = key(position);
		return (key != null) ? key.rules() : null;
	}

	void put(OpenRun run) {
		this.open.put(run, rules(run.position()) != null);
	}

	long dueAfter(Key key, long time) {
		KeyRules rules = key.rules();
		if (rules == null) {
			return Sweep.NEVER;
		}
		long due = rules.times().after(key.position(), time);
		return (this.pause.hides(due) && !rules.each()) ? rules.times().after(key.position(), this.pause.until()) : due;
	}

	/** How far a key has come, once its open run has ended. */
	long reached(long position) {
		OpenRun run = this.open.get(position);
		if (run == null) {
			return this.pass.coveredAt(position);
		}
		return (run.kind() == Kind.FAILED) ? Math.max(run.covered(), this.pass.coveredAt(position)) : run.covered();
	}

	/** Takes the pass to the next key that may be due, and opens its run if it is. */
	void visitNext() {
		DueIndex keys = Objects.requireNonNull(this.index);
		Key key = keys.next(this.pass.cursor(), this.pass.until());
		long reached = reached(key.position());
		this.pass.reach(key.position());
		// A run that is open already is followed by another when it ends.
		OpenRun run = this.open.get(key.position());
		if (run == null || !run.isOwed()) {
			follow(key, reached, (run != null) ? run.redoUntil() : 0);
		}
		keys.postpone(key, dueAfter(key, this.pass.until()));
		endPassIfDone();
	}

	void endPassIfDone() {
		if (this.index != null && this.index.earliest() > this.pass.until()) {
			this.pass.coverAll(this.pass.until());
		}
	}

	/** Brings a key with no run from the given time up to the pass. */
	void follow(Key key, long since, long redoUntil) {
		long position = key.position();
		long passed = this.pass.coveredAt(position);
		long due = dueAfter(key, since);
		OpenRun former = this.open.get(position);
		boolean failed = former != null && former.kind() == Kind.FAILED;
		if (due <= passed) {
			this.open.put(runOf(key, due, passed, redoUntil), true);
		}
		else if (key.rules() == null || (since > passed && dueAfter(key, passed) <= since)) {
			// It is behind the pass, or ahead of it, so it keeps its own time.
			put((former != null && failed && key.rules() != null) ? former.as(Kind.FAILED, since)
					: OpenRun.of(position, Kind.PLACE, 0, since, redoUntil));
		}
		else if (former != null && !failed) {
			this.open.remove(former);
		}
	}

	/** The run for a due time, which may stand for the later ones up to another. */
	OpenRun runOf(Key key, long due, long until, long redoUntil) {
		boolean alone = Objects.requireNonNull(key.rules()).each() || due <= redoUntil || dueAfter(key, due) > until;
		return OpenRun.of(key.position(), Kind.SCHEDULED, due, alone ? due : until, (due <= redoUntil) ? redoUntil : 0);
	}

	/**
	 * Applies a key's new schedule, or its lack of one.
	 * @param since when the former answer was asked for. Up to then, that one counts.
	 */
	void reschedule(Key former, Key key, long since) {
		long position = key.position();
		long reached = reached(position);
		long owed = dueAfter(former, reached);
		OpenRun run = this.open.get(position);
		boolean changed = former.rules() != null && key.rules() != null;
		if (run != null && run.isOwed()) {
			OpenRun kept = run.as((key.rules() == null || key.isDueAt(run.due())) ? run.kind() : Kind.EXTRA,
					(changed && owed > since) ? Math.max(reached, since) : reached);
			put((key.rules() != null || this.open.hasBegun(run)) ? kept : kept.unannounced());
		}
		else if (!changed) {
			follow(key, reached, (run != null) ? run.redoUntil() : 0);
		}
		else if (owed <= since) {
			put(runOf(former, owed, since, 0).as(Kind.EXTRA,
					Objects.requireNonNull(key.rules()).each() ? owed : since));
		}
		else {
			follow(key, lastDueOf(former, since, reached), 0);
		}
	}

	/**
	 * The key's last due time up to {@code until}, or {@code since} if that is later. A
	 * new schedule counts from there, so it makes up no time before a run that the key
	 * has had.
	 */
	private long lastDueOf(Key key, long since, long until) {
		long before = since;
		long from = Math.max(since, until);
		while (before < from) {
			long middle = before + (from - before) / 2;
			if (dueAfter(key, middle) <= until) {
				before = middle + 1;
			}
			else {
				from = middle;
			}
		}
		return from;
	}

	/**
	 * Forgets a key that is no longer listed, unless it is running.
	 * @return the due time of the run that this drops, or {@link Sweep#NEVER}
	 */
	long remove(Key former, long since) {
		long owed = dueAfter(former, reached(former.position()));
		OpenRun run = this.open.get(former.position());
		if (run != null && this.open.hasBegun(run)) {
			return Sweep.NEVER;
		}
		if (run != null) {
			this.open.remove(run);
		}
		if (run != null && run.isOwed()) {
			return run.due();
		}
		return (owed <= since) ? owed : Sweep.NEVER;
	}

	/**
	 * Owes an attempt now, by an order. If a run is owed anyway, that is the one, unless
	 * the order is for another due time.
	 */
	void order(Key key, @Nullable Long due, long now) {
		long position = key.position();
		OpenRun run = this.open.get(position);
		long reached = reached(position);
		if (run == null || !run.isOwed()) {
			long owed = dueAfter(key, reached);
			// What comes due in a pause that lasts is hidden only up to the last look.
			boolean isOwed = owed <= now
					&& (!this.pause.lasts() || owed <= this.pause.from() || Objects.requireNonNull(key.rules()).each());
			run = (isOwed && (due == null || due == owed)) ? runOf(key, owed, now, 0)
					: OpenRun.of(position, Kind.EXTRA, Objects.requireNonNullElse(due, now), reached, 0);
			put(run.withOrders(true, false));
		}
		else if (due == null || due == run.due()) {
			put(this.open.hasBegun(run) ? run.withOrders(run.ordered(), true) : run.withOrders(true, false));
		}
		else {
			OpenRun extra = OpenRun.of(position, Kind.EXTRA, due, reached, run.redoUntil()).withOrders(true, false);
			OpenRun rest = run.less(due);
			put(run.tries().running() ? rest.followedBy(extra.followedBy(rest.then())) : extra.followedBy(rest));
		}
	}

	/** Puts a run back that awaits a retry, behind any that is ordered. */
	void putBack(OpenRun run) {
		OpenRun next = run.then();
		put((next != null && next.ordered() && !run.ordered())
				? next.inPlaceOf(run).followedBy(behindOrders(run, next.then())) : run);
	}

	private static OpenRun behindOrders(OpenRun run, @Nullable OpenRun rest) {
		return (rest != null && rest.ordered()) ? rest.followedBy(behindOrders(run, rest.then()))
				: run.followedBy(rest);
	}

	/** Ends a run, and opens the key's next if that is owed. */
	void finish(OpenRun run, boolean failed, long now) {
		this.open.remove(run);
		Key key = key(run.position());
		OpenRun next = run.then();
		if (key == null) {
			return;
		}
		if (run.again()) {
			next = OpenRun.of(run.position(), Kind.EXTRA, Math.max(now, run.due() + 1), 0, 0)
				.withOrders(true, false)
				.followedBy(next);
		}
		if (next != null) {
			put(next.inPlaceOf(run));
			return;
		}
		if (failed) {
			put(OpenRun.of(run.position(), Kind.FAILED, run.due(), run.covered(), 0));
		}
		follow(key, run.covered(), run.redoUntil());
	}

}
