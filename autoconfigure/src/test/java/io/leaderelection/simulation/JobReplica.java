package io.leaderelection.simulation;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

import io.leaderelection.election.concurrent.Loop;
import io.leaderelection.election.concurrent.Platform;
import io.leaderelection.election.driver.Election;
import io.leaderelection.election.driver.ElectionObserver;
import io.leaderelection.election.driver.ElectionSetup;
import io.leaderelection.election.driver.StoreCalls;
import io.leaderelection.election.rules.ElectionSettings;
import io.leaderelection.election.rules.Failure;
import io.leaderelection.election.rules.LeaseStore;
import io.leaderelection.election.rules.Observation;
import io.leaderelection.election.rules.Reply;
import io.leaderelection.election.rules.Request;
import io.leaderelection.election.rules.Timings;
import io.leaderelection.election.scope.Scope;
import io.leaderelection.election.scope.WorkMonitor;
import io.leaderelection.jobs.driver.keyed.KeyedScheduler;
import io.leaderelection.jobs.rules.Orders;
import io.leaderelection.jobs.rules.keyed.KeyState.Phase;
import io.leaderelection.shards.driver.ShardSetup;
import io.leaderelection.shards.driver.Sharding;
import io.leaderelection.shards.rules.ShardSettings;
import io.leaderelection.shards.rules.ShardStore;
import io.leaderelection.shards.rules.ShardUpdate;

/**
 * One process of a {@link JobSimulation}: the production election, shards and schedulers,
 * in virtual time and behind a link that can be cut.
 */
final class JobReplica implements Platform, Platform.LoopControl {

	static final Timings TIMINGS = new Timings(15 * World.SECOND, 10 * World.SECOND, 2 * World.SECOND,
			20 * World.SECOND);

	final JobSimulation simulation;

	final World world;

	final Election election;

	/**
	 * Whether it has the jobs. One that has not keeps their annotation, as 0.2.0 does.
	 */
	final boolean hasJobs;

	final int shards;

	boolean alive = true;

	boolean stopping;

	/** Until when a kill or a cut link may have left its runs unrecorded. */
	long troubledUntil = -1;

	private final String name;

	private final long clockOffset;

	private final ElectionSettings settings;

	private final List<LeaseStore.Watch> watches = new ArrayList<>();

	private long cutOffUntil;

	private boolean requestsGetThrough;

	private SimulatedKeyedWorkers keyedWorkers;

	private KeyedScheduler keyedScheduler;

	private Loop loop;

	private boolean woken;

	private long timerAt = Long.MAX_VALUE;

	JobReplica(JobSimulation simulation, String name, int shards, boolean hasJobs, long clockOffset) {
		this.simulation = simulation;
		this.world = simulation.world;
		this.name = name;
		this.shards = shards;
		this.hasJobs = hasJobs;
		this.clockOffset = clockOffset;
		this.settings = new ElectionSettings(name, "lease", "server", TIMINGS, ElectionSettings.AfterLoss.RECOVER,
				Set.of(), null);
		this.election = new Election(this.settings, this);
	}

	void start() {
		this.keyedWorkers = new SimulatedKeyedWorkers(this);
		KeyedScheduler keyed = new KeyedScheduler(this.election, this.shards > 0, this.simulation.keys.budget,
				(onBreakdown) -> List.of(this.keyedWorkers.setUp()));
		this.keyedScheduler = keyed;
		List<ElectionObserver> observers = new ArrayList<>(List.of(new ElectionObserver() {

			@Override
			public void broken(Throwable cause) {
				JobReplica.this.world.fail("the loop of " + JobReplica.this + " broke: " + cause);
			}

			@Override
			public void stopped() {
				later(World.SECOND, JobReplica.this::end);
			}

		}));
		if (this.hasJobs) {
			observers.addAll(List.of(keyed, this.simulation.orders.scheduler(this)));
		}
		Sharding sharding = new Sharding(Math.max(1, this.shards), this.election);
		ShardSetup setup = new ShardSetup(new ShardSettings(this.settings, this.shards, false, "1"), new Shards(),
				new Calls(), (shard) -> this.hasJobs ? List.of(keyed.shardsTask(shard, sharding.count())) : List.of(),
				List.of(), WorkMonitor.NONE, (event) -> List.of(), "");
		this.election.start(() -> new ElectionSetup(this.settings, new Lease(), new Calls(),
				(this.hasJobs && this.shards == 0) ? List.of(keyed.leadersTask()) : List.of(), (event) -> List.of(),
				observers, (this.shards > 0) ? Optional.of((context, driver) -> sharding.drive(setup, context, driver))
						: Optional.empty()));
	}

	void shutDown() {
		if (this.alive && !this.stopping) {
			this.stopping = true;
			this.election.beginStop();
		}
	}

	void kill() {
		this.simulation.keys.crashed(this, 0);
		this.troubledUntil = Long.MAX_VALUE;
		end();
	}

	private void end() {
		if (this.alive) {
			this.world.note(this, "ENDS", "");
			this.alive = false;
			this.watches.forEach(LeaseStore.Watch::close);
			this.simulation.ended(this);
		}
	}

	/**
	 * Cuts the link for a while.
	 * @param requestsGetThrough whether only the answers are lost
	 */
	void cutOff(long length, boolean requestsGetThrough) {
		this.simulation.keys.crashed(this, length + TIMINGS.renewDeadline());
		this.cutOffUntil = this.world.now() + length;
		this.requestsGetThrough = requestsGetThrough;
		this.troubledUntil = Math.max(this.troubledUntil, this.cutOffUntil + TIMINGS.renewDeadline());
	}

	private boolean isCutOff() {
		return this.world.now() < this.cutOffUntil;
	}

	/** Whether it owns a key, knows its schedule, and has a worker for it. */
	boolean couldStart(String key) {
		return this.keyedWorkers.hasAFreeWorker() && this.troubledUntil < now()
				&& Set.of(Phase.WAITING, Phase.RETRYING, Phase.FAILED)
					.contains(this.keyedScheduler.stateOf(KeyAudit.JOB, key).phase())
				&& !new Orders(this.election.orders()).pause(KeyAudit.JOB)
				&& this.election.scopes()
					.stream()
					.map(Scope::work)
					.allMatch((work) -> work == null || work.hasStopped() || work.isOpen());
	}

	long wallMillis() {
		return this.simulation.trueMillis() + this.clockOffset;
	}

	void later(long delay, Runnable action) {
		this.world.after(delay, () -> {
			if (this.alive) {
				action.run();
			}
		});
	}

	@Override
	public long now() {
		return this.world.now();
	}

	@Override
	public Executor pool(String name, int threads) {
		return (task) -> later(0, task);
	}

	@Override
	public void spawn(String name, Runnable task) {
		later(0, task);
	}

	@Override
	public void after(long delay, Runnable task) {
		later(delay, task);
	}

	@Override
	public LoopControl run(Loop loop) {
		this.loop = loop;
		return this;
	}

	@Override
	public void wake() {
		if (!this.woken) {
			this.woken = true;
			later(0, this::turn);
		}
	}

	private void turn() {
		this.woken = false;
		this.loop.turn().stream().filter((at) -> at < this.timerAt).forEach((at) -> {
			this.timerAt = at;
			later(at - now(), () -> {
				if (at == this.timerAt) {
					this.timerAt = Long.MAX_VALUE;
					wake();
				}
			});
		});
	}

	@Override
	public void letJvmExit() {
	}

	@Override
	public void halt(String why) {
		kill();
	}

	@Override
	public String toString() {
		return this.name;
	}

	private long latency() {
		return this.world.between(World.MILLI, 20 * World.MILLI);
	}

	private Reply send(int place, Request request) {
		Reply reply = this.simulation.server.execute(place, request, this.shards > 0);
		boolean own = this.shards == 0 || !request.signature().identity().equals(this.name);
		if (reply instanceof Observation && own && SimulatedLeaseStore.isWrite(request)) {
			this.simulation.keys.wrote(this, request.kind() == Request.Kind.ACQUIRE);
		}
		if (!this.simulation.keys.hasBegun() && reply instanceof Observation written
				&& !KeyedScheduler.progressIn(written.lease(), KeyAudit.JOB).spans().isEmpty()) {
			this.simulation.keys.stored(place == JobServer.ELECTION);
		}
		return isCutOff() ? new Failure(Failure.Kind.FAILED, "no answer") : reply;
	}

	/** Delivers in order, and falls silent for good once the link has been cut. */
	private LeaseStore.Watch watch(long afterVersion, boolean ofElection, Consumer<ShardUpdate.Changed> listener) {
		long[] lastAt = { 0 };
		boolean[] broken = { isCutOff() };
		long lag = this.world.chance(0.2) ? this.world.between(0, 500 * World.MILLI) : 0;
		LeaseStore.Watch watch = this.simulation.server.watch(afterVersion, (change) -> {
			broken[0] |= isCutOff();
			if (!broken[0] && ofElection == (change.place() == JobServer.ELECTION)) {
				lastAt[0] = Math.max(lastAt[0], now() + latency() + lag);
				later(lastAt[0] - now(), () -> listener.accept(change));
			}
		});
		this.watches.add(watch);
		return watch;
	}

	private final class Lease implements LeaseStore {

		@Override
		public Reply execute(Request request) {
			return send(JobServer.ELECTION, request);
		}

		@Override
		public Watch watch(long afterVersion, Consumer<Reply> listener) {
			return JobReplica.this.watch(afterVersion, true, (change) -> listener.accept(change.observation()));
		}

	}

	private final class Shards implements ShardStore {

		@Override
		public Reply execute(int place, Request request) {
			return send(place, request);
		}

		@Override
		public ShardUpdate list() {
			return isCutOff() ? new ShardUpdate.Failed(new Failure(Failure.Kind.FAILED, "no answer"))
					: JobReplica.this.simulation.server.list();
		}

		@Override
		public LeaseStore.Watch watch(long afterVersion, Consumer<ShardUpdate> listener) {
			return JobReplica.this.watch(afterVersion, false, listener::accept);
		}

	}

	private final class Calls implements StoreCalls {

		private LeaseStore.Watch watch = () -> {
		};

		@Override
		public <A> void call(Supplier<A> call, Consumer<A> onAnswer, Consumer<? super Failure> onFailure) {
			later(latency(), () -> {
				if (!isCutOff() || JobReplica.this.requestsGetThrough) {
					A answer = call.get();
					later(latency(), () -> onAnswer.accept(answer));
				}
			});
		}

		@Override
		public <U> void replaceWatch(Function<Consumer<U>, LeaseStore.Watch> open, Consumer<U> onUpdate,
				Consumer<? super Failure> onFailure) {
			closeWatch();
			this.watch = open.apply(onUpdate);
		}

		@Override
		public void closeWatch() {
			this.watch.close();
		}

	}

}
