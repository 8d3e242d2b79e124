package io.leaderelection.shards.rules;

import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Consumer;

import io.leaderelection.election.rules.Failure;
import io.leaderelection.election.rules.Observation;
import io.leaderelection.election.rules.OptionalTimes;
import io.leaderelection.election.rules.Reply;
import io.leaderelection.election.rules.Request;
import io.leaderelection.election.rules.Signature;
import io.leaderelection.election.rules.Timings;
import org.jspecify.annotations.Nullable;

/**
 * Makes the leader's writes, one at a time: the table that the {@link Planner} wants, and
 * the releases of members that have died.
 */
final class TableWriter {

	private final ShardSettings settings;

	private final Timings timings;

	private final ShardView view;

	private @Nullable Pending pending;

	private @Nullable Lull lull;

	private @Nullable Failure problem;

	private int writes;

	TableWriter(ShardSettings settings, ShardView view) {
		this.settings = settings;
		this.timings = settings.timings();
		this.view = view;
	}

	/** Returns when to look again. */
	OptionalLong step(long now, Consumer<ShardEffect> effects) {
		if (this.view.version().isEmpty()) {
			return OptionalLong.empty();
		}
		long version = this.view.version().getAsLong();
		if (this.pending != null && now >= this.pending.request().deadline()) {
			replied(this.pending.request(),
					new Failure(Failure.Kind.FAILED, this.settings.election().route() + " did not answer in time"),
					now);
		}
		if (this.lull != null && (now >= this.lull.until() || OptionalTimes.hasCome(this.lull.version(), version))) {
			this.lull = null;
		}
		if (this.pending == null && this.lull == null) {
			write(version, now, effects);
		}
		if (this.pending != null) {
			return OptionalLong.of(this.pending.request().deadline());
		}
		return (this.lull != null) ? OptionalLong.of(this.lull.until()) : this.view.known().nextExpiry(now);
	}

	private void write(long version, long now, Consumer<ShardEffect> effects) {
		Planner planner = new Planner(this.view.known(), this.view.nextSerial(), now);
		Table table = this.view.soundTable();
		Table last = this.view.lastSoundTable();
		Table next = (table != null) ? planner.revise(table)
				: planner.rebuild((last != null) ? last.count() : this.settings.count());
		List<Member> dead = this.view.known().toEnd(now);
		if (!next.equals(table)) {
			send(Request.Kind.ANNOTATE, Table.PLACE, ShardFormat.encode(next), version, now, effects);
		}
		else if (!dead.isEmpty()) {
			// In turn, so that one Lease that cannot be written holds back no other.
			Member member = dead.get(Math.floorMod(this.writes, dead.size()));
			send(Request.Kind.RELEASE, member.seat(), ShardFormat.endOf(member), version, now, effects);
		}
		else {
			this.problem = null;
		}
	}

	private void send(Request.Kind kind, int place, Map<String, String> notes, long version, long now,
			Consumer<ShardEffect> effects) {
		Request request = new Request(kind, this.view.lease(place),
				new Signature(this.settings.election().identity(), ++this.writes, null), now,
				now + this.timings.requestTimeout(), notes);
		this.pending = new Pending(request, version);
		effects.accept(new ShardEffect.Send(place, request));
	}

	/** The next write waits until the view shows what came of this one. */
	void replied(Request request, Reply reply, long now) {
		if (this.pending == null || !this.pending.request().equals(request)) {
			return;
		}
		long until = now + this.timings.retryPeriod();
		if (reply instanceof Observation written) {
			this.problem = null;
			this.lull = new Lull(until, OptionalLong.of(written.version()));
		}
		else if (((Failure) reply).kind() == Failure.Kind.CONFLICT) {
			this.lull = new Lull(until, OptionalLong.of(this.pending.plannedAtVersion() + 1));
		}
		else {
			this.problem = (Failure) reply;
			this.lull = new Lull(until, OptionalLong.empty());
		}
		this.pending = null;
	}

	@Nullable Failure problem() {
		return this.problem;
	}

	private record Pending(Request request, long plannedAtVersion) {
	}

	/** Lasts until a time, or until the view has reached a version. */
	private record Lull(long until, OptionalLong version) {
	}

}
