package io.leaderelection.shards.driver;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;

import io.leaderelection.election.concurrent.SerialExecutor;
import io.leaderelection.election.driver.Driver;
import io.leaderelection.election.driver.ElectionDriver;
import io.leaderelection.election.driver.NoteSource;
import io.leaderelection.election.driver.StoreCalls;
import io.leaderelection.election.rules.ElectionStatus;
import io.leaderelection.election.rules.Failure;
import io.leaderelection.election.rules.Input;
import io.leaderelection.election.rules.LeaseTerm;
import io.leaderelection.election.rules.Reply;
import io.leaderelection.election.rules.Request;
import io.leaderelection.election.rules.State;
import io.leaderelection.election.rules.Urgency;
import io.leaderelection.election.scope.EventQueue;
import io.leaderelection.election.scope.Scope;
import io.leaderelection.election.scope.TermWork;
import io.leaderelection.election.scope.WorkMonitor;
import io.leaderelection.shards.rules.Rank;
import io.leaderelection.shards.rules.ShardEffect;
import io.leaderelection.shards.rules.ShardInput;
import io.leaderelection.shards.rules.ShardInput.Leader;
import io.leaderelection.shards.rules.ShardStatus;
import io.leaderelection.shards.rules.ShardStore;
import io.leaderelection.shards.rules.ShardUpdate;
import io.leaderelection.shards.rules.Sharder;
import org.jspecify.annotations.Nullable;

/**
 * Drives a {@link Sharder}, on the election's loop.
 */
final class ShardDriver extends Driver<ShardInput> {

	private final ShardSetup setup;

	private final ElectionDriver election;

	private final Sharding shards;

	private final ShardLog log;

	/** Threads that all shards share, of which none can block another. */
	private final Executor helpers;

	/** Absent until the election has opened the connection. */
	private @Nullable Sharder rules;

	private volatile boolean left;

	private Leader leader = Leader.ELSEWHERE;

	private OptionalLong renewedAt = OptionalLong.empty();

	private OptionalLong wakeAt = OptionalLong.empty();

	ShardDriver(ShardSetup setup, Context context, ElectionDriver election, Sharding shards) {
		super(context);
		this.setup = setup;
		this.election = election;
		this.shards = shards;
		this.log = new ShardLog(setup, context.platform()::now, context.history());
		this.helpers = context.platform().elastic("shards");
	}

	@Override
	protected void follow(ElectionStatus status) {
		if (this.rules == null) {
			this.rules = new Sharder(this.setup.settings(), this::now, now());
		}
		Leader other = (status.leader() != null && !status.leaderHasShards()) ? Leader.WITHOUT_SHARDS
				: Leader.ELSEWHERE;
		Leader current = (status.state() instanceof State.Holding) ? Leader.SELF : other;
		if (current != this.leader) {
			this.leader = current;
			post(new ShardInput.LeaderIs(current));
		}
		if (current == Leader.SELF && !status.renewedAt().equals(this.renewedAt)) {
			this.renewedAt = status.renewedAt();
			postQuietly(new ShardInput.LeaderRenewed());
		}
	}

	@Override
	protected OptionalLong advance() {
		if (this.rules == null) {
			return posted().contains(new ShardInput.ShutDown()) ? OptionalLong.empty()
					: OptionalLong.of(now() + timings().leaseDuration());
		}
		if (posted().isEmpty() && this.wakeAt.isPresent() && now() < this.wakeAt.getAsLong()) {
			return this.wakeAt;
		}
		Sharder.Outcome outcome = this.rules.step(takeInputs(), now());
		ShardStatus before = this.shards.status();
		ShardStatus status = outcome.status();
		this.shards.show(status);
		if (status.rank() != before.rank()) {
			this.election.post(new Input.Ability(status.rank() == Rank.ABLE));
		}
		logOverdueWork(outcome.effects());
		outcome.effects().forEach(this::perform);
		if (status.problem() != null || before.problem() != null || status.rank() != before.rank()
				|| outcome.effects().stream().anyMatch(ShardDriver::isWorthLogging)) {
			this.context.observerThread().execute(() -> this.log.note(outcome));
		}
		this.left = this.rules.hasLeft();
		this.wakeAt = outcome.wakeAt();
		return this.wakeAt;
	}

	private static boolean isWorthLogging(ShardEffect effect) {
		return effect instanceof ShardEffect.Grant || effect instanceof ShardEffect.Revoke;
	}

	/** Comes before the interrupts, which may well end that work. */
	private void logOverdueWork(List<ShardEffect> effects) {
		List<Scope> overdue = new ArrayList<>();
		for (ShardEffect effect : effects) {
			if (effect instanceof ShardEffect.Interrupt interrupt && interrupt.urgency() == Urgency.OVERDUE) {
				scope(interrupt.shard()).ifPresent(overdue::add);
			}
		}
		if (!overdue.isEmpty()) {
			String names = describe(overdue);
			this.context.observerThread().execute(() -> this.log.overdue(names));
		}
	}

	private void perform(ShardEffect effect) {
		ShardStore store = this.setup.store();
		StoreCalls calls = this.setup.calls();
		if (effect instanceof ShardEffect.Send send) {
			calls.execute(send.request(), (request) -> execute(send.place(), request),
					(reply) -> post(new ShardInput.Replied(send.request(), reply)));
		}
		else if (effect instanceof ShardEffect.ListAll list) {
			calls.call(() -> show(store.list()), feed(list.feedId()), feedFailure(list.feedId()));
		}
		else if (effect instanceof ShardEffect.Watch watch) {
			calls.replaceWatch((watcher) -> store.watch(watch.afterVersion(), (update) -> watcher.accept(show(update))),
					feed(watch.feedId()), feedFailure(watch.feedId()));
		}
		else if (effect instanceof ShardEffect.Grant grant) {
			grant(grant.shard(), grant.term());
		}
		else if (effect instanceof ShardEffect.Revoke revoke) {
			scope(revoke.shard()).ifPresent((scope) -> scope.revoke(revoke.reason()));
		}
		else if (effect instanceof ShardEffect.Interrupt interrupt) {
			scope(interrupt.shard()).ifPresent((scope) -> scope.interrupt(interrupt.urgency()));
		}
		else if (effect instanceof ShardEffect.GiveWay) {
			Scope leading = this.election.leader();
			leading.stepDown(Objects.requireNonNull(leading.work()).term(), 0, "it cannot see the table of shards");
		}
		else {
			halt();
		}
	}

	private Reply execute(int place, Request request) {
		Function<Request, Reply> store = (filled) -> this.setup.store().execute(place, filled);
		// The leader signs the table, and the releases of the dead, with its own name.
		return request.signature().identity().equals(this.context.settings().identity()) ? store.apply(request)
				: this.election.noteSources().execute(NoteSource.Role.MEMBER, null, request, store);
	}

	private ShardUpdate show(ShardUpdate update) {
		if (update instanceof ShardUpdate.Listed listed) {
			listed.leases().values().forEach(this.election.noteSources()::show);
		}
		else if (update instanceof ShardUpdate.Changed changed) {
			this.election.noteSources().show(changed.observation().lease());
		}
		return update;
	}

	private Consumer<ShardUpdate> feed(long feedId) {
		return (update) -> post(new ShardInput.Fed(feedId, update));
	}

	private Consumer<Failure> feedFailure(long feedId) {
		return (failure) -> feed(feedId).accept(new ShardUpdate.Failed(failure));
	}

	private void grant(int shard, LeaseTerm term) {
		Scope scope = new Scope(shard, this, this.setup.listeners(),
				new EventQueue(() -> new SerialExecutor(this.helpers)),
				new TermWork.Stoppers(this.helpers, this.helpers), this.context.supervisor());
		this.shards.ownedShards().add(scope);
		TermWork work = this.election.candidacy().begin(term, () -> scope.grant(term, this.setup.states()));
		this.helpers.execute(() -> {
			this.setup.tasks().apply(shard).forEach((task) -> scope.start(task, work));
			this.shards.startKeyTasks(scope, monitor());
		});
	}

	private Optional<Scope> scope(int shard) {
		return this.shards.ownedShards().working(shard);
	}

	@Override
	public List<Scope> scopes() {
		return this.shards.ownedShards().all();
	}

	@Override
	protected void reportCrash(Throwable cause) {
		this.election.fail(cause);
	}

	@Override
	protected void finish() {
		this.shards.show(ShardStatus.beforeStart(this.shards.count()));
		this.setup.calls().closeWatch();
		ended().complete(null);
	}

	@Override
	public void stepDown(Scope scope, LeaseTerm term, long backOff, String cause) {
		post(new ShardInput.StepDown(scope.shard(), term, backOff, cause));
	}

	@Override
	public void taskFailed(Scope scope, LeaseTerm term, boolean repeated, long restartAt, long proof) {
		// Thousands can fail together, and need not have a turn of the loop each.
		postQuietly(new ShardInput.TaskFailed(scope.shard(), term, repeated, restartAt, proof));
	}

	@Override
	public void workStopped(Scope scope) {
		this.shards.ownedShards().remove(scope);
		post(new ShardInput.WorkStopped(scope.shard()));
	}

	@Override
	public void tell(Input.Finding finding) {
		// Not on the loop, since a probe may come before its next turn.
		if (finding instanceof Input.Readiness readiness) {
			this.shards.setAcceptsTraffic(readiness.ready());
		}
		post(new ShardInput.Found(finding));
	}

	@Override
	public void shutDown() {
		post(new ShardInput.ShutDown());
	}

	@Override
	public void leave() {
		post(new ShardInput.Leave());
	}

	@Override
	public boolean hasLeft() {
		return this.left || super.hasLeft();
	}

	WorkMonitor monitor() {
		return this.setup.monitor();
	}

	private long now() {
		return this.context.platform().now();
	}

}
