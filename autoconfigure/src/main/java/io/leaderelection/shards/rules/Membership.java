package io.leaderelection.shards.rules;

import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

import io.leaderelection.election.rules.Effect;
import io.leaderelection.election.rules.ElectionStatus;
import io.leaderelection.election.rules.Elector;
import io.leaderelection.election.rules.Input;
import io.leaderelection.election.rules.LeaseTerm;
import io.leaderelection.election.rules.Observation;
import io.leaderelection.election.rules.State;
import io.leaderelection.election.rules.Step;
import io.leaderelection.election.rules.Urgency;
import org.jspecify.annotations.Nullable;

/**
 * One try for one member Lease, and the one term that may come of it. The {@link Elector}
 * takes all held shards for that term's work, so it renews while any of them runs.
 */
final class Membership {

	private final Member member;

	private final int wants;

	private final String revision;

	private final Elector elector;

	private final HeldShards held;

	private final Consumer<ShardEffect> effects;

	private final List<Input> inputs = new ArrayList<>();

	private ElectionStatus status = ElectionStatus.NOT_STARTED;

	private OptionalLong wakeAt = OptionalLong.empty();

	private @Nullable LeaseTerm term;

	private @Nullable MemberReport published;

	private boolean awaitsWork;

	Membership(Member member, ShardSettings settings, HeldShards held, Consumer<ShardEffect> effects,
			LongSupplier clock, long now) {
		this.member = member;
		this.wants = settings.count();
		this.revision = settings.revision();
		this.elector = new Elector(settings.of(member), clock, now);
		this.held = held;
		this.effects = effects;
	}

	void tell(Input input) {
		this.inputs.add(input);
	}

	void renewNow() {
		if (this.term != null) {
			tell(new Input.WriteNow(this.term));
		}
	}

	/** The watch on all members serves as the watch on this one. */
	void see(Observation observation) {
		tell(new Input.Watched(this.status.watchId(), observation));
	}

	void step(long now) {
		Step step = this.elector.step(this.inputs, now);
		this.inputs.clear();
		this.status = step.status();
		this.wakeAt = step.wakeAt();
		for (Effect effect : step.effects()) {
			if (effect instanceof Effect.Send send) {
				this.effects.accept(new ShardEffect.Send(this.member.seat(), send.request()));
			}
			else if (effect instanceof Effect.Grant grant) {
				this.term = grant.term();
			}
			else if (effect instanceof Effect.Revoke revoke) {
				this.awaitsWork = true;
				this.held.drainAll(revoke.reason(), revoke.cause(), now);
			}
			else if (effect.equals(new Effect.Interrupt(Urgency.LOSS))) {
				this.held.interruptAll();
			}
			else if (effect instanceof Effect.Halt) {
				this.effects.accept(new ShardEffect.Halt());
			}
		}
	}

	/**
	 * Tells the others what this replica holds now: at once, if the leader waits for it.
	 */
	void report(@Nullable Table table, Condition condition, long now) {
		if (this.term == null) {
			return;
		}
		// A planner of 0.2.0 knows no ranks, but passes over a member that wants nothing.
		MemberReport report = (leadingTerm() != null) ? this.held.report(this.member,
				(condition.rank() != Rank.TERMINATING) ? this.wants : 0, condition, this.revision)
				: this.held.report(this.member, 0, Condition.UNTOLD, this.revision);
		MemberReport before = this.published;
		if (!report.equals(before)) {
			boolean urgent = before == null || !report.refuses().equals(before.refuses())
					|| (report.isWilling() && report.condition().isUrgentAfter(before.condition()))
					|| (table != null && isAwaited(report, table));
			tell(new Input.Noted(this.term, ShardFormat.encode(report), urgent));
			this.published = report;
		}
		if (this.awaitsWork && this.held.isEmpty()) {
			this.awaitsWork = false;
			tell(new Input.WorkStopped());
		}
		if (!this.inputs.isEmpty()) {
			step(now);
		}
	}

	private boolean isAwaited(MemberReport report, Table table) {
		return table.unconfirmed().contains(this.member) || table.grants()
			.entrySet()
			.stream()
			.anyMatch((grant) -> grant.getValue().owner().equals(this.member)
					&& !report.holds().contains(grant.getKey()));
	}

	/** The term, while shards may start in it. */
	@Nullable LeaseTerm leadingTerm() {
		return (this.status.state() instanceof State.Leading) ? this.term : null;
	}

	@Nullable MemberReport published() {
		return this.published;
	}

	boolean hadTerm() {
		return this.term != null;
	}

	/** Whether its term is behind it, or another replica has got the seat first. */
	boolean isOver() {
		State state = this.status.state();
		return state instanceof State.Stopped || state instanceof State.Retired
				|| (state instanceof State.Following && this.status.leader() != null);
	}

	Member member() {
		return this.member;
	}

	ElectionStatus status() {
		return this.status;
	}

	OptionalLong wakeAt() {
		return this.wakeAt;
	}

}
