package io.leaderelection.election.driver;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.stream.Stream;

import io.leaderelection.LeaderChangedEvent;
import io.leaderelection.LeadershipRevokedEvent.Reason;
import io.leaderelection.Term;
import io.leaderelection.election.concurrent.Platform;
import io.leaderelection.election.concurrent.Threads;
import io.leaderelection.election.rules.Effect;
import io.leaderelection.election.rules.ElectionStatus;
import io.leaderelection.election.rules.Elector;
import io.leaderelection.election.rules.Input;
import io.leaderelection.election.rules.LeaseRecord;
import io.leaderelection.election.rules.LeaseStore;
import io.leaderelection.election.rules.LeaseTerm;
import io.leaderelection.election.rules.Reply;
import io.leaderelection.election.rules.Request;
import io.leaderelection.election.rules.Step;
import io.leaderelection.election.rules.Timings;
import io.leaderelection.election.rules.Urgency;
import io.leaderelection.election.scope.EventQueue;
import io.leaderelection.election.scope.Scope;
import io.leaderelection.election.scope.TermWork;
import org.jspecify.annotations.Nullable;

/**
 * Drives an {@link Elector}, and starts and stops the driver of shards along with it.
 */
public final class ElectionDriver extends Driver<Input> implements ElectionObserver.Inbox {

	/** Beyond the slowest client set-up, and far beyond any step. */
	private static final long STUCK_AFTER = 30 * Timings.SECOND;

	/** Several, because an interrupt, or the reaction to a cancellation, can block. */
	private static final int STOPPING_THREADS = 4;

	private final ElectionSetup setup;

	private final EventQueue events;

	private final ElectionCandidacy candidacy;

	private final Observers observers;

	private final NoteSources noteSources;

	private final Scope leader;

	private final Optional<Driver<?>> companion;

	/** Absent until the store is open. */
	private volatile @Nullable Elector elector;

	private volatile ElectionStatus status = ElectionStatus.NOT_STARTED;

	private volatile Map<String, String> notes = Map.of();

	private volatile @Nullable LeaseRecord lease;

	private volatile long lastStepAt;

	private volatile boolean terminating;

	private volatile boolean left;

	/** The term that writes belong to: from its grant until this replica stands again. */
	private @Nullable Term writingFor;

	ElectionDriver(ElectionSetup setup, Context context, EventQueue events, ElectionCandidacy candidacy) {
		super(context);
		Platform platform = context.platform();
		this.setup = setup;
		this.events = events;
		this.candidacy = candidacy;
		this.observers = new Observers(Stream.concat(setup.observers().stream(), Stream.of(context.history())).toList(),
				context.observerThread());
		this.noteSources = new NoteSources(setup.observers());
		this.leader = new Scope(Scope.LEADER, this, context.listeners(), events,
				new TermWork.Stoppers(platform.pool("interrupt", STOPPING_THREADS),
						platform.pool("cancel", STOPPING_THREADS)),
				context.supervisor());
		this.lastStepAt = platform.now();
		this.companion = setup.companion().map((create) -> create.apply(context, this));
	}

	void start() {
		this.candidacy.serve(this);
		this.setup.observers().forEach((observer) -> observer.started(this.setup.settings(), this));
		this.context.platform().spawn("open", this::open);
		this.context.loop().wake();
	}

	private void open() {
		Platform platform = this.context.platform();
		try {
			this.setup.store().open();
			this.elector = new Elector(this.setup.settings(), platform::now, platform.now());
			this.context.loop().wake();
		}
		catch (Throwable ex) {
			fail(ex);
		}
	}

	@Override
	protected OptionalLong advance() {
		Elector rules = this.elector;
		if (rules == null) {
			return posted().contains(new Input.ShutDown()) ? OptionalLong.empty()
					: OptionalLong.of(this.context.platform().now() + STUCK_AFTER);
		}
		List<Input> inputs = takeInputs();
		long now = this.context.platform().now();
		this.lastStepAt = now;
		Step step = rules.step(inputs, now);
		ElectionStatus previous = this.status;
		// First, so that whoever hears of an effect finds the status that goes with it.
		this.status = step.status();
		this.notes = rules.notes();
		see(rules.lease());
		step.effects().forEach(this::perform);
		announce(previous, step.status());
		this.left = rules.hasLeft();
		return step.wakeAt();
	}

	private void see(@Nullable LeaseRecord next) {
		LeaseRecord former = this.lease;
		this.lease = next;
		if (next != null
				&& (former == null || !former.notes().equals(next.notes()) || !former.orders().equals(next.orders())
						|| (!next.orders().isEmpty() && !former.annex().equals(next.annex())))) {
			this.observers.tell(ElectionObserver::leaseChanged);
		}
	}

	private void perform(Effect effect) {
		LeaseStore store = this.setup.store();
		if (effect instanceof Effect.Send send) {
			Term term = (send.request().kind() == Request.Kind.ACQUIRE) ? null : this.writingFor;
			this.writingFor = term;
			this.setup.calls()
				.execute(send.request(),
						(request) -> this.noteSources.execute(NoteSource.Role.LEADER, term, request, store::execute),
						(reply) -> post(new Input.Replied(send.request(), reply)));
		}
		else if (effect instanceof Effect.Watch watch) {
			Consumer<Reply> listener = (report) -> post(new Input.Watched(watch.watchId(), report));
			this.setup.calls()
				.replaceWatch((watcher) -> store.watch(watch.afterVersion(),
						(report) -> watcher.accept(this.noteSources.show(report))), listener, listener);
		}
		else if (effect instanceof Effect.Grant grant) {
			this.writingFor = grant.term();
			TermWork work = this.candidacy.begin(grant.term(), () -> this.leader.grant(grant.term()));
			this.observers.tell((observer) -> observer.granted(grant.term()));
			this.setup.tasks().forEach((task) -> this.leader.start(task, work));
		}
		else if (effect instanceof Effect.Revoke revoke) {
			revoke(this.leader, revoke.reason(), revoke.cause());
		}
		else if (effect instanceof Effect.Interrupt interrupt) {
			interrupt(interrupt.urgency());
		}
		else if (effect instanceof Effect.Renewed renewed) {
			this.observers.tell((observer) -> observer.renewed(Duration.ofNanos(renewed.latency()), renewed.success()));
		}
		else if (effect instanceof Effect.Halt) {
			halt();
		}
	}

	@Override
	protected void revoke(Scope scope, Reason reason, String cause) {
		if (scope.revoke(reason)) {
			Term term = Objects.requireNonNull(scope.work()).term();
			this.observers.tell((observer) -> observer.revoked(term, reason, cause));
		}
	}

	private void interrupt(Urgency urgency) {
		if (urgency == Urgency.OVERDUE) {
			// Named before the interrupt, which may well end it.
			String names = this.leader.describeWork();
			this.observers.tell((observer) -> observer.overdue(names));
		}
		this.leader.interrupt(urgency);
	}

	private void announce(ElectionStatus previous, ElectionStatus next) {
		this.companion.ifPresent((driver) -> driver.follow(next));
		// The listeners of a replica that has left may have been destroyed.
		if (!this.left && !Objects.equals(previous.leader(), next.leader())) {
			this.events.publish(this.context.listeners(), new LeaderChangedEvent(next.leader()));
		}
		if (!previous.equals(next)) {
			this.observers.tell((observer) -> observer.changed(next));
		}
	}

	@Override
	protected void reportCrash(Throwable cause) {
		ElectionStatus previous = this.status;
		this.status = ElectionStatus.NOT_STARTED;
		announce(previous, ElectionStatus.NOT_STARTED);
		this.observers.tell((observer) -> observer.broken(cause));
	}

	@Override
	protected void finish() {
		this.setup.calls().closeWatch();
		// The companion renews through connections that the observers close.
		this.companion.ifPresentOrElse((driver) -> {
			driver.shutDown();
			Threads.then(driver.ended(), (nothing) -> announceEnd());
		}, this::announceEnd);
	}

	private void announceEnd() {
		this.observers.tell(ElectionObserver::stopped);
		this.context.observerThread().execute(() -> ended().complete(null));
	}

	@Override
	public void tell(Input.Finding finding) {
		if (finding instanceof Input.Terminating) {
			this.terminating = true;
		}
		post(finding);
		// A request to write now is for one Lease: the leader's, or else the member's.
		TermWork work = this.leader.work();
		if (work == null || !finding.equals(new Input.WriteNow(work.term()))) {
			this.companion.ifPresent((driver) -> driver.tell(finding));
		}
	}

	@Override
	public void shutDown() {
		post(new Input.ShutDown());
		this.companion.ifPresent(Driver::shutDown);
	}

	@Override
	public void leave() {
		if (this.elector == null) {
			shutDown();
			return;
		}
		post(new Input.Leave());
		this.companion.ifPresent(Driver::leave);
	}

	@Override
	public boolean hasLeft() {
		return (this.left && this.companion.map(Driver::hasLeft).orElse(true)) || super.hasLeft();
	}

	@Override
	public void stepDown(Scope scope, LeaseTerm term, long backOff, String cause) {
		post(new Input.StepDown(term, backOff, cause));
	}

	@Override
	public void workStopped(Scope scope) {
		post(new Input.WorkStopped());
	}

	@Override
	public List<Scope> scopes() {
		return List.of(this.leader);
	}

	/** The leader, and then the companion's shards. */
	List<Scope> allScopes() {
		List<Scope> all = new ArrayList<>(scopes());
		this.companion.ifPresent((driver) -> all.addAll(driver.scopes()));
		return all;
	}

	public NoteSources noteSources() {
		return this.noteSources;
	}

	public ElectionCandidacy candidacy() {
		return this.candidacy;
	}

	public Scope leader() {
		return this.leader;
	}

	Optional<Driver<?>> companion() {
		return this.companion;
	}

	ElectionSetup setup() {
		return this.setup;
	}

	ElectionStatus status() {
		return this.status;
	}

	Map<String, String> notes() {
		return this.notes;
	}

	@Nullable LeaseRecord lease() {
		return this.lease;
	}

	boolean isTerminating() {
		return this.terminating;
	}

	boolean isBroken() {
		return hasCrashed() || (!hasStopped() && this.context.platform().now() - this.lastStepAt > STUCK_AFTER);
	}

}
