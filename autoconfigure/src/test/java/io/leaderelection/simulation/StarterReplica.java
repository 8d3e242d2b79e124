package io.leaderelection.simulation;

import java.time.Instant;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

import io.leaderelection.LeadershipGrantedEvent;
import io.leaderelection.LeadershipRevokedEvent;
import io.leaderelection.LeadershipRevokedEvent.Reason;
import io.leaderelection.Term;
import io.leaderelection.election.driver.Election;
import io.leaderelection.election.driver.ElectionObserver;
import io.leaderelection.election.driver.ElectionSetup;
import io.leaderelection.election.rules.ContainerExit;
import io.leaderelection.election.rules.ContainerRef;
import io.leaderelection.election.rules.ElectionSettings;
import io.leaderelection.election.rules.ElectionSettings.AfterLoss;
import io.leaderelection.election.rules.ElectionSettings.Option;
import io.leaderelection.election.rules.ElectionStatus;
import io.leaderelection.election.rules.Input;
import io.leaderelection.election.rules.Request;
import io.leaderelection.election.rules.State;
import io.leaderelection.election.scope.SupervisedTask;
import io.leaderelection.election.scope.TermWork;

/**
 * The production {@link Election}, with its loop, its events and its work admission, on a
 * {@link SimulatedPlatform}.
 */
final class StarterReplica extends Replica implements ElectionObserver {

	private final Referee referee;

	private final ElectionSettings settings;

	private final SimulatedPlatform platform = new SimulatedPlatform(this, this::afterTurn);

	private final WitnessedStoreCalls store = new WitnessedStoreCalls(this);

	final Election election;

	final SimulatedCandidacy candidacy = new SimulatedCandidacy(this);

	private final Workload workload;

	/** Absent in a seed with no schedule. */
	private final SimulatedWorker worker;

	/** Absent in a replica without shards. */
	final ShardedReplica shards;

	private final Instant aliveAt;

	private final boolean misdated;

	/** What the process still does between the end of its election and its exit. */
	Consumer<Runnable> beforeExit = Runnable::run;

	private Inbox inbox;

	/** The term that the listeners were last granted, until they are revoked. */
	private Term heard;

	private Term latest;

	private long grantedAt;

	private boolean steppedDown;

	private boolean lostLatest;

	private boolean sabotaged;

	private boolean restartDue;

	private String watchedPod;

	StarterReplica(Simulation simulation, Node node, String identity) {
		super(simulation, node, identity);
		this.referee = simulation.referee;
		AfterLoss afterLoss = this.world.pick(simulation.afterLosses);
		Set<Option> options = EnumSet.noneOf(Option.class);
		if (simulation.fastFailover) {
			options.add(Option.NAMES_CONTAINER);
		}
		if (this.candidacy.needsLabel()) {
			options.add(Option.NEEDS_LABEL);
		}
		this.settings = new ElectionSettings(identity, "lease", "server", node.timings, afterLoss, options, null);
		this.election = new Election(this.settings, this.platform, this::launch);
		this.workload = new Workload(this, this.election::work, (work) -> workStarted(work.term()));
		this.shards = (simulation.shards != null && simulation.shards.count > 0)
				? new ShardedReplica(this, this.election) : null;
		this.worker = (simulation.schedule != null) ? new SimulatedWorker(this, simulation.schedule) : null;
		this.aliveAt = node.wallClock();
		this.misdated = node.isWallClockBehindAnExit();
	}

	@Override
	void start() {
		this.election.start(() -> new ElectionSetup(this.settings, this.store.store(), this.store, List.of(),
				(event) -> List.of(() -> hear(event)),
				(this.worker != null) ? List.of(this, this.worker.scheduler(this.election)) : List.of(this),
				Optional.ofNullable(this.shards).map((part) -> part::drive)));
		this.workload.schedule();
		watchPod(this.node.name);
		this.node.tellReadiness();
		this.candidacy.lookAtLabel();
	}

	void tell(Input.Finding finding) {
		this.inbox.tell(finding);
	}

	private void launch(SupervisedTask task) {
		this.shards.tasks.launch(task);
	}

	@Override
	boolean hasShards() {
		return this.shards != null;
	}

	void onThread(Runnable task) {
		this.platform.execute(task);
	}

	private void hear(Object event) {
		if (event instanceof LeadershipGrantedEvent granted) {
			this.referee.require(this.heard == null, "a replica is granted twice in a row");
			this.heard = granted.term();
			this.workload.startTask(this.election.work(), granted.term(), "a task");
		}
		else if (event instanceof LeadershipRevokedEvent revoked) {
			this.referee.require(this.heard == revoked.term(), "a replica is revoked twice in a row");
			this.referee.require(!revoked.term().shouldContinue(), "a revoked term goes on");
			this.heard = null;
		}
	}

	private void afterTurn() {
		if (!this.platform.hasInputs()) {
			this.store.witness().allTaken();
		}
		TermWork work = this.election.work();
		if (work != null && work.term() != this.latest) {
			this.referee.require(!isWorking(), "a replica starts a term beside its last one's work");
			this.latest = work.term();
			this.grantedAt = this.world.now();
			this.steppedDown = false;
			this.lostLatest = false;
			this.referee.granted(this, this.latest);
			if (this.shards != null) {
				this.simulation.nodes.forEach(this::podChanged);
			}
			else if (this.simulation.shards != null) {
				this.simulation.shards.referee.grantedWithoutShards(this, work);
			}
		}
		ElectionStatus status = this.election.status();
		if (!this.lostLatest
				&& (status.state() instanceof State.Lost || (this.sabotaged && this.election.isLoopBroken()))) {
			this.lostLatest = true;
			this.referee.lost(this);
			if (this.worker != null) {
				this.worker.lost();
			}
		}
		this.referee.check();
		if (this.shards != null) {
			this.shards.afterTurn(this.platform.isInTurn() ? null : status.leader());
		}
		if (!this.platform.hasInputs() && !this.platform.isInTurn()) {
			this.candidacy.checkHandover(status.state());
		}
		if (status.state() instanceof State.Leading && this.platform.isUpToDate() && !this.latest.isValid()) {
			this.referee.require(false, this + " is not revoked although its term has ended");
		}
		if ((status.lost() || status.workOverdue() || this.sabotaged) && !this.restartDue) {
			this.restartDue = true;
			this.world.after(this.world.faultLength(), this::shutDown);
		}
		if (this.identity.equals(status.leader())) {
			watchPod(this.node.name);
		}
		else if (status.leaderContainer() != null) {
			watchPod(status.leaderContainer().pod());
		}
	}

	/** What the application is told, at any instant and whatever the loop is doing. */
	void checkAnswers() {
		this.candidacy.check();
		if (this.election.isLeader() || this.election.currentTerm().isPresent()) {
			this.referee.require(this.election.work().term().isValid(), "isLeader() is true on an ended term");
			this.referee.require(!this.steppedDown, "isLeader() is true after a step-down");
		}
	}

	void workStarted(Term term) {
		this.referee.require(term.isValid(), "work starts on an ended term");
		this.referee.require(!this.steppedDown, "work starts after a step-down");
		this.candidacy.workBegins();
		this.referee.workBegins(this);
		if (this.simulation.shards != null && this.shards == null) {
			this.simulation.shards.referee.workBegins(this.election.work());
		}
	}

	@Override
	boolean isWorking() {
		return this.workload.isRunning() || (this.worker != null && this.worker.isRunning());
	}

	/** Whether work of this term, the leader's or a shard's, still runs. */
	boolean isRunning(TermWork work) {
		return this.alive && ((this.shards != null) ? this.shards.workload : this.workload).isRunning(work);
	}

	/** Starts a job as the leader, which ignores its interrupt. */
	void startDeafJob(long length) {
		this.workload.startDeafJob(length);
	}

	void landed(Request request) {

		if (this.simulation.shards != null && SimulatedLeaseStore.isWrite(request)) {
			this.simulation.shards.referee.wroteLease(this);
		}
		if (this.worker != null) {
			this.worker.wrote(request.kind());
		}
	}

	boolean hasLedInCalmFor(long seconds) {
		return this.world.now() - Math.max(this.grantedAt, this.world.calmAt) > seconds * World.SECOND;
	}

	@Override
	Limit whyWorkMayOverlap() {
		return whyWorkMayOverlap(this.lostLatest, this.referee.isOutrun(this));
	}

	Limit whyWorkMayOverlap(boolean lost, boolean outrun) {
		if (this.platform.wasPausedWithin(this.node.timings.lastMoment())) {
			return Limit.PAUSE;
		}
		if (lost && (this.settings.afterLoss() == AfterLoss.REJOIN || this.settings.afterLoss() == AfterLoss.RETIRE)) {
			return Limit.NO_EXIT;
		}
		return outrun ? Limit.CLOCK_RATE : null;
	}

	/** Its wall clock went back across a restart that its pod's status does not show. */
	boolean isMisnamedBy(ContainerRef container) {
		return this.misdated && container != null && !container.containerId().equals(this.identity);
	}

	private void watchPod(String pod) {
		if (this.simulation.fastFailover && !pod.equals(this.watchedPod)) {
			this.watchedPod = pod;
			podChanged(this.simulation.node(pod));
		}
	}

	void podChanged(Node pod) {
		boolean watchedForShards = this.shards != null && this.simulation.fastFailover && this.inbox != null
				&& (pod == this.node || this.election.status().state() instanceof State.Holding);
		if (!pod.name.equals(this.watchedPod) && !watchedForShards) {
			return;
		}
		String running = pod.reportedContainer;
		List<ContainerExit> exits = pod.reportedExits;
		this.node.sendReply(() -> {
			if (pod == this.node && running != null) {
				runsIn(running);
			}
			this.inbox.tell(new Input.ContainersExited(exits));
		});
	}

	private void runsIn(String container) {
		ContainerRef named = new ContainerRef("ns", this.node.name, this.node.name, container, this.aliveAt);
		if (this.simulation.profile == Profile.TAMPERED || !isMisnamedBy(named)) {
			this.inbox.tell(new Input.RunsIn(named));
		}
	}

	@Override
	public void started(ElectionSettings settings, Inbox inbox) {
		this.inbox = inbox;
		this.world.note(this, "after a loss will", settings.afterLoss());
	}

	@Override
	public void revoked(Term term, Reason reason, String cause) {
		this.world.note(this, "REVOKED:", cause);
	}

	@Override
	public void broken(Throwable cause) {
		this.referee.require(this.sabotaged, "the loop threw " + cause);
	}

	@Override
	public void stopped() {
		// A process whose election has died lives on until its probe fails.
		if (!this.election.isRunning()) {
			this.referee.require(
					this.sabotaged || !(isWorking() || (this.shards != null && this.shards.workload.isRunning())),
					"the election stops while its work runs");
			exit();
		}
	}

	private void exit() {
		this.beforeExit.accept(() -> this.simulation.kill(this));
	}

	SimulatedWatch<?> watch() {
		return (this.shards != null && this.world.chance(0.6)) ? this.shards.watch() : this.store.watch();
	}

	Stream<SimulatedWatch<?>> watches() {
		return Stream.of(this.store.watch(), (this.shards != null) ? this.shards.watch() : null)
			.filter(Objects::nonNull);
	}

	void expectBreakage() {
		this.sabotaged = true;
	}

	void breakLoop() {
		expectBreakage();
		this.inbox.fail(new IllegalStateException("pretended"));
	}

	void terminate(long preStopWait) {
		this.inbox.tell(new Input.Terminating());
		this.world.after(preStopWait, this::shutDown);
	}

	@Override
	void stepDown() {
		onThread(() -> {
			this.steppedDown |= this.election.work() != null && this.election.work().term() == this.latest;
			this.election.stepDown();
			checkAnswers();
		});
	}

	@Override
	void shutDown() {
		onThread(() -> this.election.beginStop().ifPresent((shutdown) -> {
			shutdown.whenOver(this::exit);
			if ((this.simulation.profile == Profile.UNTAMPERED || this.simulation.profile == Profile.TAMPERED)
					&& this.world.chance(0.3)) {
				this.world.after(this.world.faultLength(), () -> this.simulation.kill(this));
			}
		}));
	}

}
