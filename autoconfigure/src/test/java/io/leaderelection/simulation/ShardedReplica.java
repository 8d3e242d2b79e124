package io.leaderelection.simulation;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;

import io.leaderelection.LeadershipRevokedEvent.Reason;
import io.leaderelection.ShardGrantedEvent;
import io.leaderelection.ShardRevokedEvent;
import io.leaderelection.Term;
import io.leaderelection.election.actuate.ElectionReport;
import io.leaderelection.election.driver.Driver;
import io.leaderelection.election.driver.Election;
import io.leaderelection.election.driver.ElectionDriver;
import io.leaderelection.election.rules.Failure;
import io.leaderelection.election.rules.LeaseRecord;
import io.leaderelection.election.rules.LeaseStore;
import io.leaderelection.election.rules.Observation;
import io.leaderelection.election.rules.Reply;
import io.leaderelection.election.rules.Request;
import io.leaderelection.election.scope.TermWork;
import io.leaderelection.election.scope.WorkMonitor;
import io.leaderelection.shards.ShardReport;
import io.leaderelection.shards.driver.ShardSetup;
import io.leaderelection.shards.driver.Sharding;
import io.leaderelection.shards.rules.ShardSettings;
import io.leaderelection.shards.rules.ShardStore;
import io.leaderelection.shards.rules.ShardUpdate;

/**
 * A replica's production {@link Sharding}, its link to the {@link ShardServer}, and its
 * imaginary work for each shard.
 */
final class ShardedReplica implements ShardStore {

	final StarterReplica process;

	final int wants;

	private final String revision;

	private final World world;

	private final ShardSimulation simulation;

	final Sharding sharding;

	final Workload workload;

	final SimulatedTasks tasks;

	final SimulatedState state;

	/** The members whose Lease this process has been shown. */
	private final Set<String> membersSeen = new HashSet<>();

	/** The latest table that it has been shown, or that a member's report has named. */
	private long serialSeen;

	private final Map<Integer, TermWork> latest = new HashMap<>();

	private final Map<Integer, Term> heard = new HashMap<>();

	private final SimulatedStoreCalls calls;

	private Driver<?> driver;

	ShardedReplica(StarterReplica process, Election election) {
		this.calls = new SimulatedStoreCalls(process) {

			@Override
			void arrived(SimulatedWatch<?> source, Object update) {
				if (source == null || source == watch()) {
					noteMembersIn(update);
				}
			}

		};
		this.process = process;
		this.world = process.world;
		this.simulation = process.simulation.shards;
		this.wants = this.simulation.count;
		this.revision = (this.simulation.revision > 0) ? Integer.toString(this.simulation.revision) : "";
		this.sharding = new Sharding(this.wants, election);
		this.workload = new Workload(process, () -> this.sharding.workOf(someKey()), this::workBegins);
		this.state = new SimulatedState(this);
		this.tasks = new SimulatedTasks(this);
	}

	Driver<?> drive(Driver.Context context, ElectionDriver election) {
		this.workload.schedule();
		this.driver = this.sharding
			.drive(new ShardSetup(new ShardSettings(context.settings(), this.wants, false, this.revision), this,
					this.calls, this.tasks::ofShard, this.state.declared(), WorkMonitor.NONE,
					(event) -> List.of(() -> hear(event)), ""), context, election);
		this.simulation.keys.forEach(this.tasks::register);
		return this.driver;
	}

	private void workBegins(TermWork work) {
		this.process.candidacy.workBegins();
		this.simulation.referee.workBegins(work);
		this.state.requireLoaded(work.term());
	}

	private void hear(Object event) {
		Referee referee = this.process.simulation.referee;
		if (event instanceof ShardGrantedEvent granted) {
			referee.require(this.heard.put(granted.shard(), granted.term()) == null,
					"a shard is granted twice in a row");
			noteGrant(granted.shard());
			this.state.requireLoaded(granted.term());
		}
		else if (event instanceof ShardRevokedEvent revoked) {
			this.world.note(this.process, "is REVOKED shard " + revoked.shard(), revoked.reason());
			referee.require(this.heard.remove(revoked.shard()) == revoked.term(), "a shard is revoked twice in a row");
			referee.require(!revoked.term().shouldContinue(), "a revoked shard goes on");
			if (revoked.reason() == Reason.LOST) {
				referee.lost(this.process);
			}
		}
	}

	/**
	 * Tells the referee of new terms.
	 * @param leader whom the shards have been told of as the leader, if anybody
	 */
	void afterTurn(String leader) {
		IntStream.range(0, this.sharding.count()).forEach(this::noteGrant);
		this.process.candidacy.check();
		if (this.simulation.referee.hasLedWithoutShards(leader) && !this.sharding.owned().isEmpty()) {
			this.world.fail(this + " keeps its shards although it sees a leader without shards");
		}
	}

	private void noteGrant(int shard) {
		int count = this.sharding.count();
		TermWork work = this.sharding.workOf(ShardSimulation.keyOf(shard, count));
		if (work != null && this.latest.put(shard, work) != work) {
			this.state.requireNoneLeftOver();
			this.simulation.referee.granted(this.process, shard, count, work);
		}
	}

	private void noteMembersIn(Object update) {
		if (update instanceof ShardUpdate.Listed listed) {
			listed.leases().values().forEach(this::noteSeen);
		}
		else if (update instanceof ShardUpdate.Changed changed) {
			noteSeen(changed.observation().lease());
		}
	}

	private void noteSeen(LeaseRecord lease) {
		if (lease == null) {
			return;
		}
		if (lease.signature() != null) {
			this.membersSeen.add(lease.signature().identity());
		}
		// Not by ShardFormat: the referee must not depend on the code that it judges.
		String serial = lease.notes().getOrDefault("serial", lease.notes().getOrDefault("seen", "0"));
		this.serialSeen = Math.max(this.serialSeen, Long.parseLong(serial));
	}

	boolean passesReadinessProbe() {
		ShardReport shards = new ShardReport(this.sharding, (reason) -> 0);
		return new ElectionReport(this.process.election, true, false, List.of(shards)).readiness().equals("UP");
	}

	boolean hasSeen(String member) {
		return this.membersSeen.contains(member);
	}

	boolean knowsOfTable(long serial) {
		return this.serialSeen >= serial;
	}

	private String someKey() {
		int count = this.sharding.count();
		return ShardSimulation.keyOf((int) this.world.between(0, count - 1), count);
	}

	void stepDown() {
		this.process.onThread(() -> this.sharding.leadershipOf(someKey()).stepDown());
	}

	void breakLoop() {
		this.process.expectBreakage();
		this.driver.fail(new IllegalStateException("pretended"));
	}

	SimulatedWatch<?> watch() {
		return this.calls.watch();
	}

	@Override
	public Reply execute(int place, Request request) {
		Reply reply = this.simulation.server.execute(this.process, place, request);
		if (reply instanceof Observation written && SimulatedLeaseStore.isWrite(request)) {
			this.simulation.referee.wrote(this, place, request, written.version());
		}
		return reply;
	}

	@Override
	public ShardUpdate list() {
		if (this.world.now() < this.process.node.deafUntil) {
			return new ShardUpdate.Failed(new Failure(Failure.Kind.FAILED, "429", World.SECOND));
		}
		return this.simulation.server.list();
	}

	@Override
	public LeaseStore.Watch watch(long afterVersion, Consumer<ShardUpdate> listener) {
		return this.simulation.server.watch(afterVersion, listener);
	}

	@Override
	public String toString() {
		return this.process.toString();
	}

}
