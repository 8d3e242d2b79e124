package io.leaderelection.election.scope;

import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

import io.leaderelection.Term;
import io.leaderelection.election.concurrent.Threads;
import io.leaderelection.election.rules.LeaseTerm;
import io.leaderelection.election.rules.Urgency;
import org.jspecify.annotations.Nullable;

/**
 * The leader work of one term: admits it, interrupts it, and tells when it has all
 * stopped. The election's loop shares no lock with the threads that do the work.
 */
public final class TermWork {

	private static final int MOST_NAMES = 10;

	/** Set in the count of permits, so that none can be added unnoticed as it is set. */
	private static final int UNLOADING = 1 << 30;

	private final LeaseTerm term;

	private final Term stateTerm = new StateTerm(this);

	private final Stoppers stoppers;

	private final Runnable onStopped;

	/** Oldest first, so that a simulation repeats itself. */
	private final Set<WorkPermit> permits = new ConcurrentSkipListSet<>(Comparator.comparingLong(WorkPermit::number));

	private final AtomicLong permitsMade = new AtomicLong();

	/** Zero is final: the Lease may then be released, so nothing can be added. */
	private final AtomicInteger running = new AtomicInteger(1);

	/** Runs from the grant, so that a term cannot end before its revoked event. */
	private final WorkPermit listeners;

	/** Present in a term that has a state, and complete once that is loaded. */
	private volatile @Nullable CompletableFuture<@Nullable Void> loaded;

	/** Runs once, when nothing but the state is left. */
	private volatile Runnable unload = TermWork::nothing;

	private volatile @Nullable WorkPermit state;

	private final List<Runnable> drainActions = new CopyOnWriteArrayList<>();

	/** Only grows, whichever threads ask. */
	private final AtomicReference<@Nullable Urgency> urgency = new AtomicReference<>();

	/**
	 * Opens a term's work.
	 * @param interruptListener interrupts the event listener that is running, if one is
	 * @param onStopped called once, after {@link #revokedEventDelivered} and the last
	 * permit
	 */
	public TermWork(LeaseTerm term, Stoppers stoppers, Consumer<Urgency> interruptListener, Runnable onStopped) {
		this.term = term;
		this.stoppers = stoppers;
		this.onStopped = onStopped;
		this.listeners = new WorkPermit(this, "the event listeners", null, interrupting(interruptListener),
				TermWork::nothing);
		this.permits.add(this.listeners);
		term.setExecutors((threads) -> new GivenWork(this, null).executor(threads));
	}

	public LeaseTerm term() {
		return this.term;
	}

	/** What a state's loader and unloader are given. */
	Term stateTerm() {
		return this.stateTerm;
	}

	/** Whether what runs now may go on. The drain timeout does not stop an unloading. */
	public boolean isValid() {
		return isUnloading() ? this.term.isProtected() : this.term.isValid();
	}

	/** Whether all work has ended but that of unloading a state. */
	public boolean isUnloading() {
		return (this.running.get() & UNLOADING) != 0;
	}

	/**
	 * Admits only loads until {@link #open}. It must be called before any other thread
	 * has this work.
	 * @param unload called when all other work has ended, and is to close the permit
	 */
	WorkPermit holdForState(Runnable unload) {
		WorkPermit held = Objects.requireNonNull(adopt("the state", TermWork::nothing));
		this.unload = unload;
		this.state = held;
		this.loaded = new CompletableFuture<>();

		return held;
	}

	void open() {
		Objects.requireNonNull(this.loaded).complete(null);
	}

	/** Whether new work is admitted: the state is loaded, and no drain has begun. */
	public boolean isOpen() {
		CompletableFuture<@Nullable Void> loading = this.loaded;
		return (loading == null || loading.isDone()) && this.term.shouldContinue();
	}

	/** Runs a short action once the state is loaded, or now if there is none to load. */
	public void whenLoaded(Runnable action) {
		CompletableFuture<@Nullable Void> loading = this.loaded;
		if (loading == null || loading.isDone()) {
			action.run();
		}
		else {
			Threads.then(loading, (nothing) -> action.run());
		}
	}

	/** The innermost work that has admitted this thread. */
	public static @Nullable TermWork ofThisThread() {
		Interruptible entered = Interruptible.find((work) -> true);
		return (entered != null) ? entered.work() : null;
	}

	/**
	 * Says whether this thread is in the work of an ended term, and if so interrupts it.
	 */
	public static boolean interruptThisThreadIfLost() {
		Interruptible lost = Interruptible.find((work) -> !work.isValid());
		if (lost != null) {
			lost.interrupt(Urgency.LOSS);
		}
		return lost != null;
	}

	/**
	 * The term as the application sees it, if this thread is in work that it admitted.
	 */
	public Optional<Term> termOfThisThread() {
		return Optional.ofNullable(onThisThread())
			.map((thread) -> Objects.requireNonNullElse(thread.shownTerm, isUnloading() ? this.stateTerm : this.term));
	}

	/**
	 * Until this thread's work ends, the application gets this in place of the term.
	 * @return what it got before, if not the term itself
	 */
	public @Nullable Term showToThisThread(@Nullable Term view) {
		Interruptible thread = onThisThread();
		if (thread == null) {
			return null;
		}
		Term earlier = thread.shownTerm;
		thread.shownTerm = view;
		return earlier;
	}

	/**
	 * The application's form of {@link #isOpen}, which the starter must not use. Work on
	 * this thread gets the answer from its own view of the term, which may note it.
	 */
	public Optional<Term> termIfOpen() {
		Term view = termOfThisThread().orElse(this.term);
		if (isOpen()) {
			return Optional.of(view);
		}
		view.shouldContinue();
		return Optional.empty();
	}

	private @Nullable Interruptible onThisThread() {
		return Interruptible.find(this::equals);
	}

	/**
	 * Admits work on this thread.
	 * @param stopsAt from when it is interrupted
	 */
	public @Nullable WorkPermit admit(String name, Urgency stopsAt) {
		return admit(isOpen(), () -> addOnThisThread(name, stopsAt));
	}

	/**
	 * Admits work that is tied to no thread.
	 * @param cancel asks it to stop, and may be called more than once
	 */
	public @Nullable WorkPermit admit(String name, Urgency stopsAt, Runnable cancel) {
		return admit(isOpen(), () -> add(cancellable(name, stopsAt, cancel)));
	}

	/** Admits the load of a state, on this thread. */
	@Nullable WorkPermit admitLoad(String name) {
		return admit(this.term.shouldContinue(), () -> addOnThisThread(name, Urgency.DRAIN));
	}

	/** For a simulation, whose loads cannot have threads. */
	public @Nullable WorkPermit admitLoad(String name, Runnable cancel) {
		return admit(this.term.shouldContinue(), () -> add(cancellable(name, Urgency.DRAIN, cancel)));
	}

	private @Nullable WorkPermit admit(boolean open, Supplier<@Nullable WorkPermit> add) {
		if (onThisThread() != null) {
			// Draining work must be able to finish, with the guarded calls that it makes.
			return isValid() ? add.get() : null;
		}
		// Work is counted from before it starts. So a drain that begins just after the
		// check waits for it, and one that is already over makes "add" fail. In between
		// the state is unloaded, which takes a second check.
		WorkPermit permit = open ? add.get() : null;
		if (permit != null && this.state != null && !this.term.shouldContinue()) {
			permit.close();
			return null;
		}
		return permit;
	}

	/**
	 * Counts work that admitted work has set going, whatever has become of the term
	 * since.
	 * @return {@code null} only if all work has stopped, so never while a permit is held
	 */
	public @Nullable WorkPermit adopt(String name, Runnable cancel) {
		return add(cancellable(name, Urgency.LOSS, cancel));
	}

	/**
	 * As {@link #adopt}, for work that hears of a drain, a loss and the drain timeout.
	 */
	public @Nullable WorkPermit follow(String name, Urgency from, Consumer<Urgency> stop) {
		return add(threadless(name, from, stop));
	}

	/**
	 * Adopts work for a caller that may hold no permit, unless the state is unloading.
	 */
	@Nullable WorkPermit besideOtherWork(Supplier<@Nullable WorkPermit> adopt) {
		boolean inside = onThisThread() != null;
		WorkPermit permit = adopt.get();
		if (permit != null && isUnloading() && !inside) {
			permit.close();
			return null;
		}
		return permit;
	}

	/** As {@link #adopt}, for work that has moved to this thread. */
	public @Nullable WorkPermit adoptThisThread(String name) {
		return addOnThisThread(name, Urgency.LOSS);
	}

	private WorkPermit cancellable(String name, Urgency stopsAt, Runnable cancel) {
		return threadless(name, stopsAt, (urgency) -> cancel.run());
	}

	private WorkPermit threadless(String name, Urgency stopsAt, Consumer<Urgency> stop) {
		return new WorkPermit(this, name, null, (urgency) -> {
			if (urgency.reaches(stopsAt)) {
				this.stoppers.cancels().execute(() -> stop.accept(urgency));
			}
		}, TermWork::nothing);
	}

	private @Nullable WorkPermit addOnThisThread(String name, Urgency stopsAt) {
		if (onThisThread() != null) {
			// The outer permit interrupts for both.
			return add(new WorkPermit(this, name, Thread.currentThread(), (urgency) -> {
			}, TermWork::nothing));
		}
		Interruptible thread = new Interruptible(this, stopsAt);
		WorkPermit permit = add(
				new WorkPermit(this, name, thread.thread(), interrupting(thread::interrupt), thread::release));
		if (permit == null) {
			thread.release();
		}
		return permit;
	}

	private static void nothing() {
	}

	private Consumer<Urgency> interrupting(Consumer<Urgency> interrupt) {
		return (urgency) -> this.stoppers.interrupts().execute(() -> interrupt.accept(urgency));
	}

	private @Nullable WorkPermit add(WorkPermit permit) {
		if (count(this.running.getAndUpdate((before) -> (count(before) > 0) ? before + 1 : before)) == 0) {
			return null;
		}
		this.permits.add(permit);
		Urgency missed = this.urgency.get();
		if (missed != null) {
			stop(permit, missed);
		}
		return permit;
	}

	private static int count(int running) {
		return running & ~UNLOADING;
	}

	/**
	 * An unloader may be saving what clients were told is stored. Only a loss stops it.
	 */
	private void stop(WorkPermit permit, Urgency urgency) {
		if (!isUnloading() || !this.term.isProtected()) {
			permit.stop(urgency);
		}
	}

	long nextPermitNumber() {
		return this.permitsMade.incrementAndGet();
	}

	boolean counts(WorkPermit permit) {
		return this.permits.contains(permit);
	}

	void ended(WorkPermit permit) {
		int left = this.permits.remove(permit) ? count(this.running.decrementAndGet()) : -1;
		if (left == 0) {
			// A term that someone keeps must not keep its work and its state.
			this.term.setExecutors(GivenWork.rejecting(this.term));
			this.onStopped.run();
		}
		else if (left == 1 && this.state != null) {
			beginUnloading(left);
		}
	}

	/** If a permit has been added since, its end tries again. */
	private void beginUnloading(int left) {
		if (this.running.compareAndSet(left, left | UNLOADING)) {
			this.unload.run();
		}
	}

	/** Whether calls are told to stop, by a loss or by the drain timeout. */
	public boolean isCutShort() {
		Urgency reached = this.urgency.get();
		return !isValid() || (!isUnloading() && reached != null && reached.reaches(Urgency.LOSS));
	}

	/**
	 * Runs an action on the election's loop as a handover begins, in time for it to
	 * {@link #adopt} work. It must take no lock.
	 */
	public void whenDrainBegins(Runnable action) {
		this.drainActions.add(action);
	}

	void revoked() {
		if (this.term.isValid()) {
			this.drainActions.forEach(Runnable::run);
		}
	}

	/** Asks work to stop, and returns at once however much of it there is. */
	public void interrupt(Urgency urgency) {
		Urgency reached = this.urgency
			.updateAndGet((earlier) -> (earlier == null || urgency.reaches(earlier)) ? urgency : earlier);
		// A loss can follow the drain timeout, which an unloading has not heard of.
		if (reached == urgency || isUnloading()) {
			this.stoppers.interrupts().execute(() -> this.permits.forEach((permit) -> stop(permit, urgency)));
		}
	}

	/** Where to run what a cancellation sets off in the application. */
	public Executor cancels() {
		return this.stoppers.cancels();
	}

	/** Stops one piece of work as a loss would, and does not wait for it. */
	public void interrupt(WorkPermit permit) {
		permit.stop(Urgency.LOSS);
	}

	/**
	 * Lets this thread's work clean up: it is not interrupted again until it is overdue.
	 */
	public void shieldThisThread() {
		Interruptible thread = onThisThread();
		if (thread != null) {
			thread.shield();
		}
	}

	/**
	 * Stops counting the permits of threads that are themselves waiting for the shutdown.
	 */
	public void excuse(Predicate<Thread> threads) {
		this.permits.stream().filter((permit) -> permit.runsOn(threads)).forEach(this::ended);
	}

	public void revokedEventDelivered() {
		this.listeners.close();
	}

	public boolean hasStopped() {
		return count(this.running.get()) == 0;
	}

	/** What runs now. The listeners show only once a handover waits for them. */
	public Stream<WorkPermit> running() {
		return this.permits.stream()
			.filter((permit) -> permit != this.state && (permit != this.listeners || this.urgency.get() != null));
	}

	/** Names what still runs, for a log line. */
	public String describe() {
		List<String> names = this.permits.stream().map(WorkPermit::toString).distinct().sorted().toList();
		return String.join(", ", names.subList(0, Math.min(names.size(), MOST_NAMES)))
				+ ((names.size() > MOST_NAMES) ? " and " + (names.size() - MOST_NAMES) + " more" : "");
	}

	/**
	 * Where work is told to stop. They are apart because a cancellation runs the
	 * application's callbacks, which must not hold up an interrupt.
	 */
	public record Stoppers(Executor interrupts, Executor cancels) {
	}

}
