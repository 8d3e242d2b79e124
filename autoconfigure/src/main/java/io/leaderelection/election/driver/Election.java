package io.leaderelection.election.driver;

import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

import io.leaderelection.Term;
import io.leaderelection.election.concurrent.Loop;
import io.leaderelection.election.concurrent.Platform;
import io.leaderelection.election.concurrent.Threads;
import io.leaderelection.election.rules.Addresses;
import io.leaderelection.election.rules.ElectionSettings;
import io.leaderelection.election.rules.ElectionStatus;
import io.leaderelection.election.rules.LeaseRecord;
import io.leaderelection.election.rules.LeaseStore;
import io.leaderelection.election.scope.EventQueue;
import io.leaderelection.election.scope.Scope;
import io.leaderelection.election.scope.SupervisedTask;
import io.leaderelection.election.scope.TaskFailure;
import io.leaderelection.election.scope.TaskSupervisor;
import io.leaderelection.election.scope.TermWork;
import org.jspecify.annotations.Nullable;

/**
 * A replica's election, which can be started and stopped any number of times.
 */
public final class Election {

	private final ElectionSettings beforeStart;

	private final Platform platform;

	private final Consumer<SupervisedTask> launcher;

	private final EventQueue events;

	private final Executor observerThread;

	private final ElectionCandidacy candidacy;

	private final TermHistory history = new TermHistory();

	private final AtomicBoolean running = new AtomicBoolean();

	private volatile @Nullable ElectionDriver driver;

	private volatile boolean failedToRestart;

	/**
	 * Creates an election that has not started.
	 * @param beforeStart what to show until it does
	 */
	public Election(ElectionSettings beforeStart, Platform platform) {
		this(beforeStart, platform, TaskSupervisor.onThreads(platform));
	}

	/** For a simulation, whose tasks cannot have threads. */
	public Election(ElectionSettings beforeStart, Platform platform, Consumer<SupervisedTask> launcher) {
		this.launcher = launcher;
		this.beforeStart = beforeStart;
		this.candidacy = new ElectionCandidacy(beforeStart);
		this.platform = platform;
		this.events = new EventQueue(() -> platform.pool("events", 1));
		this.observerThread = platform.pool("observers", 1);
	}

	public synchronized void start(Supplier<ElectionSetup> setup) {
		if (isRunning()) {
			return;
		}
		if (isWorking()) {
			throw new IllegalStateException(
					"The election cannot start again while earlier leader work is still running");
		}
		ElectionSetup fresh = setup.get();
		Loop loop = new Loop();
		ElectionDriver next = new ElectionDriver(fresh,
				new Driver.Context(fresh.settings(), this.platform, this.platform.run(loop), fresh.listeners(),
						new TaskSupervisor(fresh.settings().timings(), this.platform, this.launcher),
						this.observerThread, this.history),
				this.events, this.candidacy);
		loop.add(next);
		next.companion().ifPresent(loop::add);
		this.driver = next;
		this.running.set(true);
		next.start();
		this.failedToRestart = false;
	}

	/** Counts the election as broken until it next starts. */
	public void failedToRestart() {
		this.failedToRestart = true;
	}

	/**
	 * Begins to drain and release. The Lease is renewed for as long as leader work runs,
	 * however long that is.
	 * @return the means to wait for it, or empty if the election was not running
	 */
	public Optional<Shutdown> beginStop() {
		return beginStop(false);
	}

	/**
	 * As {@link #beginStop()}.
	 * @param follows whether to learn of new holders until {@link Shutdown#stopFollowing}
	 */
	public Optional<Shutdown> beginStop(boolean follows) {
		ElectionDriver current = this.driver;
		if (current == null || !this.running.compareAndSet(true, false)) {
			return Optional.empty();
		}
		Shutdown shutdown = new Shutdown(current, follows);
		if (follows) {
			current.leave();
		}
		else {
			current.shutDown();
		}
		return Optional.of(shutdown);
	}

	/**
	 * Does what the end of the process would, for a test that has stopped the loop: work
	 * is interrupted, no listener is told, and nothing is unloaded or released.
	 */
	public void abandon() {
		this.running.set(false);
		scopes().forEach(Scope::abandon);
		Objects.requireNonNull(this.driver).ended().complete(null);
	}

	public boolean isRunning() {
		return this.running.get();
	}

	public boolean isLeader() {
		TermWork work = work();
		return work != null && work.term().shouldContinue();
	}

	public Optional<Term> currentTerm() {
		TermWork work = work();
		return (work != null && work.term().shouldContinue()) ? Optional.of(work.term()) : Optional.empty();
	}

	/** The leader's term that admitted this thread, or else the one shard's that did. */
	public Optional<Term> termOfCall() {
		Optional<Term> ofLeader = Optional.ofNullable(work()).flatMap(TermWork::termOfThisThread);
		if (ofLeader.isPresent() || TermWork.ofThisThread() == null) {
			return ofLeader;
		}
		List<Term> entered = scopes().stream()
			.flatMap((scope) -> Optional.ofNullable(scope.work()).flatMap(TermWork::termOfThisThread).stream())
			.toList();
		return (entered.size() == 1) ? Optional.of(entered.get(0)) : Optional.empty();
	}

	public ElectionCandidacy candidacy() {
		return this.candidacy;
	}

	public TermHistory history() {
		return this.history;
	}

	public List<TaskFailure> failingTasks() {
		ElectionDriver current = this.driver;
		return (current != null) ? current.context.supervisor().failures() : List.of();
	}

	/** The leader, and the shards whose work runs here. */
	public List<Scope> scopes() {
		ElectionDriver current = this.driver;
		return (current != null) ? current.allScopes() : List.of();
	}

	public Optional<String> currentLeader() {
		return Optional.ofNullable(status().leader());
	}

	public Optional<URI> leaderAddress() {
		return addressOfHolder(status().leaderAddress(), isLeader());
	}

	/**
	 * Leaves out this replica's own address unless it leads. The record still has it in a
	 * drain, after a loss and after a restart, when a redirect to it would loop.
	 */
	public Optional<URI> addressOfHolder(@Nullable String recorded, boolean leads) {
		return Optional.ofNullable(recorded)
			.flatMap(Addresses::parse)
			.filter((address) -> leads || !address.equals(settings().address()));
	}

	public String identity() {
		return settings().identity();
	}

	public void stepDown() {
		ElectionDriver current = this.driver;
		if (current != null) {
			current.leader().stepDown(0);
		}
	}

	/**
	 * The work of the latest term, which may be over.
	 */
	public @Nullable TermWork work() {
		ElectionDriver current = this.driver;
		return (current != null) ? current.leader().work() : null;
	}

	public boolean isWorking() {
		return scopes().stream().anyMatch(Scope::isWorking);
	}

	public ElectionStatus status() {
		ElectionDriver current = this.driver;
		return (current != null) ? current.status() : ElectionStatus.NOT_STARTED;
	}

	/**
	 * What leaders have noted for their successors, as far as this replica knows.
	 */
	public Map<String, String> notes() {
		ElectionDriver current = this.driver;
		return (current != null) ? current.notes() : Map.of();
	}

	/** The Lease as last seen, so without the notes that have yet to be written. */
	public @Nullable LeaseRecord lease() {
		ElectionDriver current = this.driver;
		return (current != null) ? current.lease() : null;
	}

	/** Whether this replica has seen that its pod is being deleted. */
	public boolean isTerminating() {
		ElectionDriver current = this.driver;
		return current != null && current.isTerminating();
	}

	public Map<String, String> orders() {
		LeaseRecord lease = lease();
		return (lease != null) ? lease.orders() : Map.of();
	}

	/** Empty unless the election is running. */
	public Optional<LeaseStore> store() {
		return Optional.ofNullable(this.driver)
			.filter((current) -> isRunning())
			.map((current) -> current.setup().store());
	}

	public boolean isLoopBroken() {
		ElectionDriver current = this.driver;
		return this.failedToRestart || (current != null && current.isBroken());
	}

	public Optional<String> unreadyBecause() {
		return askObservers(ElectionObserver::unreadyBecause);
	}

	public Optional<String> podWatchError() {
		return askObservers(ElectionObserver::podWatchError);
	}

	private Optional<String> askObservers(Function<ElectionObserver, Optional<String>> question) {
		ElectionDriver current = this.driver;
		return (current == null) ? Optional.empty()
				: current.setup().observers().stream().flatMap((each) -> question.apply(each).stream()).findFirst();
	}

	/**
	 * How long ago this replica saw any holder renew the Lease.
	 */
	public Optional<Duration> renewalAge() {
		OptionalLong renewedAt = status().renewedAt();
		return renewedAt.isPresent() ? Optional.of(Duration.ofNanos(now() - renewedAt.getAsLong())) : Optional.empty();
	}

	public long now() {
		return this.platform.now();
	}

	public Platform platform() {
		return this.platform;
	}

	public ElectionSettings settings() {
		ElectionDriver current = this.driver;
		return (current != null) ? current.setup().settings() : this.beforeStart;
	}

	/**
	 * Waits until the listeners have had the events so far, and says whether they have.
	 */
	public boolean flushEvents(Duration limit) {
		return Threads.flush(this.events, limit);
	}

}
