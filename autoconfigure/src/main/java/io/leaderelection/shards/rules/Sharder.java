package io.leaderelection.shards.rules;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.LongSupplier;

import io.leaderelection.LeadershipRevokedEvent.Reason;
import io.leaderelection.election.rules.ElectionSettings;
import io.leaderelection.election.rules.ElectionStatus;
import io.leaderelection.election.rules.Failure;
import io.leaderelection.election.rules.Input;
import io.leaderelection.election.rules.LeaseRecord;
import io.leaderelection.election.rules.Observation;
import io.leaderelection.election.rules.OptionalTimes;
import io.leaderelection.election.rules.Reply;
import io.leaderelection.election.rules.Request;
import io.leaderelection.election.rules.Signature;
import io.leaderelection.shards.rules.ShardInput.Leader;
import org.jspecify.annotations.Nullable;

/**
 * One replica's side of shards: inputs go in by {@link #step}, and effects come out. It
 * keeps an {@link ShardView}, takes a seat as a member, leads what the table gives that
 * member, and plans for all while it is the leader.
 * <p>
 * Not thread-safe.
 */
public final class Sharder {

	private static final Failure FULL = new Failure(Failure.Kind.BLOCKED, "All " + Member.SEATS
			+ " member Leases are taken, so this replica gets no shard. Run fewer replicas, or set leader-election.candidate to false on some");

	private final ShardSettings settings;

	private final LongSupplier clock;

	private final List<ShardEffect> effects = new ArrayList<>();

	private final ShardView view;

	private final HeldShards held;

	private final TableWriter tableWriter;

	private final SeatChooser seats;

	private final Fitness fitness;

	private final Deafness deafness;

	private @Nullable Membership membership;

	private Input.RunsIn container = new Input.RunsIn(null);

	private Leader leader = Leader.ELSEWHERE;

	private boolean leaving;

	private boolean withdrawn;

	private boolean handingOver;

	private boolean stopping;

	private boolean permitted;

	private boolean joined;

	/** Stays until something succeeds, also if the part that met it has gone. */
	private @Nullable Failure lastProblem;

	/**
	 * Creates a replica that is no member yet.
	 * @param clock read by terms alone; the rules use the time they are given
	 */
	public Sharder(ShardSettings settings, LongSupplier clock, long now) {
		this.settings = settings;
		this.clock = clock;
		this.view = new ShardView(settings, now);
		this.held = new HeldShards(settings.count(), settings.timings(), this.effects::add);
		this.tableWriter = new TableWriter(settings, this.view);
		this.seats = new SeatChooser(settings, now);
		this.fitness = new Fitness(settings.timings(), now);
		this.deafness = new Deafness(settings, now);
		this.leaving = settings.election().has(ElectionSettings.Option.NEVER_STANDS);
		this.withdrawn = settings.election().has(ElectionSettings.Option.NEEDS_LABEL);
	}

	/**
	 * Takes the inputs, which may be none, and does whatever is due.
	 * @param now a time read after the last of the inputs arrived
	 */
	public Outcome step(List<ShardInput> inputs, long now) {
		inputs.forEach((input) -> take(input, now));
		this.held.expire(now);
		this.view.step(now, this.effects::add);
		List<KnownMembers.Heard> others = others(now);
		Condition condition = lead(others, now);
		if (this.leader == Leader.SELF) {
			this.deafness.giveWayAsLeader(now, this.effects::add);
		}
		OptionalLong wakeAt = OptionalTimes.earlier(join(now), this.held.wakeAt());
		if (this.membership != null) {
			wakeAt = OptionalTimes.earlier(wakeAt, this.membership.wakeAt());
		}
		if (plans()) {
			wakeAt = OptionalTimes.earlier(wakeAt, this.tableWriter.step(now, this.effects::add));
		}
		// A leader that is slow to stop goes on planning, since nobody else can.
		boolean stopped = this.stopping && hasLeft();
		Outcome outcome = new Outcome(List.copyOf(this.effects), status(others, condition.rank(), now),
				stopped ? OptionalLong.empty() : OptionalLong.of(OptionalTimes.earlier(this.view.wakeAt(), wakeAt)));
		this.effects.clear();
		return outcome;
	}

	/** Whether it has given everything back, for good. */
	public boolean hasLeft() {
		return this.handingOver && this.membership == null && this.leader != Leader.SELF;
	}

	private void take(ShardInput input, long now) {
		if (input instanceof ShardInput.Replied replied) {
			replied(replied.request(), replied.reply(), now);
		}
		else if (input instanceof ShardInput.LeaderRenewed) {
			this.deafness.wrote(now);
		}
		else if (input instanceof ShardInput.TaskFailed failure) {
			if (this.held.isLeading(failure.shard(), failure.term())) {
				this.fitness.blame().taskFailed(failure, now);
			}
		}
		else if (input instanceof ShardInput.Fed fed) {
			fed(fed, now);
		}
		else if (input instanceof ShardInput.LeaderIs change) {
			this.leader = this.settings.alone() ? Leader.ELSEWHERE : change.leader();
		}
		else if (input instanceof ShardInput.Found found) {
			found(found.finding(), now);
		}
		else if (input instanceof ShardInput.StepDown stepDown) {
			this.held.stepDown(stepDown, now);
		}
		else if (input instanceof ShardInput.Welcome welcome) {
			this.held.welcome(welcome.shard());
		}
		else if (input instanceof ShardInput.WorkStopped stopped) {
			this.held.stopped(stopped.shard());
		}
		else {
			this.stopping |= input instanceof ShardInput.ShutDown;
			this.handingOver = true;
			this.leaving = true;
			tellMember(new Input.ShutDown());
		}
	}

	private void replied(Request request, Reply reply, long now) {
		this.tableWriter.replied(request, reply, now);
		tellMember(new Input.Replied(request, reply));
		if (reply instanceof Observation written) {
			this.lastProblem = null;
			if (request.kind() == Request.Kind.RENEW) {
				this.view.renewed(written.version(), now);
				this.deafness.wrote(now);
			}
		}
		if (this.deafness.showsNewTable(request, reply)) {
			// Only its end frees the shards of grants that it has never seen.
			this.held.drainAll(Reason.STEPPED_DOWN, "this replica cannot see the table", now);
			tellMember(new Input.ShutDown());
		}
	}

	private void fed(ShardInput.Fed fed, long now) {
		if (!this.view.take(fed, now, this.effects::add) || fed.update() instanceof ShardUpdate.Failed) {
			return;
		}
		this.deafness.heard();
		this.lastProblem = null;
		if (this.membership != null) {
			int seat = this.membership.member().seat();
			if (fed.update() instanceof ShardUpdate.Listed
					|| (fed.update() instanceof ShardUpdate.Changed changed && changed.place() == seat)) {
				this.membership.see(new Observation(this.view.version().orElseThrow(), this.view.lease(seat)));
			}
		}
	}

	private void found(Input.Finding finding, long now) {
		if (finding instanceof Input.RunsIn runsIn) {
			this.container = runsIn;
			tellMember(runsIn);
		}
		else if (finding instanceof Input.ContainersExited exited) {
			this.view.known().noteExits(exited.exits());
		}
		else if (finding instanceof Input.WriteNow && this.membership != null) {
			this.membership.renewNow();
		}
		else if (finding instanceof Input.Readiness readiness) {
			this.fitness.setReady(readiness.ready(), now);
		}
		else if (finding instanceof Input.Withdraw withdraw) {
			this.withdrawn = true;
			// It serves as a follower, and goes on serving while it takes a seat later.
			this.joined = true;
			this.held.drainAll(Reason.STEPPED_DOWN, withdraw.cause(), now);
			tellMember(new Input.ShutDown());
		}
		else if (finding instanceof Input.Stand) {
			this.withdrawn = false;
		}
		else if (finding instanceof Input.Terminating && !this.leaving) {
			// It stays a member, and gets shards back if no better one is left.
			this.leaving = true;
			this.fitness.beginTerminating();
			this.held.drainAll(Reason.SHUTDOWN, "its pod is being deleted", now);
		}
	}

	private void tellMember(Input input) {
		if (this.membership != null) {
			this.membership.tell(input);
		}
	}

	private List<KnownMembers.Heard> others(long now) {
		String self = this.settings.election().identity();
		return this.view.known().heard(now).stream().filter((each) -> !each.member().identity().equals(self)).toList();
	}

	private Condition lead(List<KnownMembers.Heard> others, long now) {
		int count = this.held.count();
		Membership current = this.membership;
		if (current != null) {
			current.step(now);
		}
		Table table = this.view.soundTable();
		LeaseRecord lease = this.view.lease(Table.PLACE);
		if (this.leader == Leader.WITHOUT_SHARDS) {
			this.held.drainAll(Reason.STEPPED_DOWN, "the leader is a replica without shards", now);
		}
		else if (table != null && lease != null) {
			this.held.follow(table, lease.version(), (current != null) ? current.member() : null,
					(current != null) ? current.leadingTerm() : null, now);
		}
		if (count != this.held.count()) {
			this.fitness.blame().forget();
		}
		this.fitness.blame().review(this.held.shards(), others, now);
		Condition condition = this.fitness.condition(this.deafness.isDeaf(), now);
		if (current != null) {
			if (current.leadingTerm() != null) {
				this.deafness.probe(lease, now, this.effects::add);
			}
			current.report(table, condition, now);
			this.permitted |= current.status().access() == ElectionStatus.Access.PERMITTED;
			if (current.isOver()) {
				this.seats.left(current.member(), current.hadTerm());
				this.membership = null;
			}
		}
		return condition;
	}

	/** Returns when to try again. */
	private OptionalLong join(long now) {
		if (!needsSeat() || this.deafness.isDeaf() || this.view.version().isEmpty()) {
			return OptionalLong.empty();
		}
		Member member = this.seats.choose(this.view.known().freeSeats(), now);
		if (member == null) {
			return OptionalLong.of(this.seats.retryAt());
		}
		this.membership = new Membership(member, this.settings, this.held, this.effects::add, this.clock, now);
		this.membership.tell(this.container);
		this.membership.step(now);
		return OptionalLong.empty();
	}

	private boolean needsSeat() {
		return this.membership == null && !this.leaving && !this.withdrawn;
	}

	private boolean plans() {
		return this.leader == Leader.SELF || (this.settings.alone() && !this.stopping);
	}

	private ShardStatus status(List<KnownMembers.Heard> others, Rank rank, long now) {
		KnownMembers known = this.view.known();
		Map<Member, Signature> signatures = new HashMap<>();
		for (Member member : known.present(now)) {
			Signature signature = known.signature(member);
			if (signature != null) {
				signatures.put(member, signature);
			}
		}
		Map<Member, Set<Integer>> running = new HashMap<>();
		if (rank != Rank.DEAF) {
			others.forEach((other) -> running.put(other.member(), other.report().holds()));
		}
		MemberReport own = (this.membership != null) ? this.membership.published() : null;
		if (this.membership != null && own != null) {
			running.put(this.membership.member(), own.holds());
		}
		Failure problem = problem();
		this.lastProblem = (problem != null) ? problem : this.lastProblem;
		boolean refused = problem != null && problem.kind() == Failure.Kind.REFUSED
				&& (this.view.version().isEmpty() || (this.membership != null && !this.permitted));
		// A new replica must serve in an outage, and while a relapse holds its rank back.
		this.joined = this.joined || isShownReady() || problem != null || this.fitness.hasRelapsed() || this.leaving;
		return new ShardStatus(this.held.count(), this.view.lastSoundTable(), known.willing(now), running,
				this.view.isStale(now), rank, signatures, this.held.isOverdue(), !this.joined, refused,
				this.lastProblem);
	}

	private boolean isShownReady() {
		MemberReport stored = (this.membership != null) ? this.view.known().report(this.membership.member()) : null;
		return stored != null && stored.condition().rank() != Rank.UNREADY;
	}

	private @Nullable Failure problem() {
		if (this.view.problem() != null) {
			return this.view.problem();
		}
		if (this.membership != null && this.membership.status().problem() != null) {
			return this.membership.status().problem();
		}
		if (plans() && this.tableWriter.problem() != null) {
			return this.tableWriter.problem();
		}
		return (needsSeat() && this.view.known().freeSeats().isEmpty()) ? FULL : null;
	}

	/**
	 * What came of {@link #step}.
	 *
	 * @param effects what to do, in this order
	 * @param wakeAt when to step again at the latest, or empty once it has stopped
	 */
	public record Outcome(List<ShardEffect> effects, ShardStatus status, OptionalLong wakeAt) {
	}

}
