package io.leaderelection.shards.rules;

import java.util.function.Consumer;

import io.leaderelection.election.rules.BackOff;
import io.leaderelection.election.rules.Failure;
import io.leaderelection.election.rules.LeaseRecord;
import io.leaderelection.election.rules.Reply;
import io.leaderelection.election.rules.Request;
import io.leaderelection.election.rules.Signature;
import io.leaderelection.election.rules.Timings;
import org.jspecify.annotations.Nullable;

/**
 * What a replica does when it can write but its list and watch fail. It sees neither
 * grants nor recalls, so it gives way, but only to others that can see: if all are deaf,
 * each keeps running what it has.
 */
final class Deafness {

	private static final long FIRST_WAIT_TO_GIVE_WAY = 60 * Timings.SECOND;

	private final ShardSettings settings;

	private final Timings timings;

	private final BackOff givingWay = new BackOff(FIRST_WAIT_TO_GIVE_WAY, 60 * FIRST_WAIT_TO_GIVE_WAY);

	/** Counts only the time in which writes succeeded, so that an outage adds nothing. */
	private long unheardFor;

	private long wroteAt;

	private @Nullable Request probe;

	private long probeAt;

	private long giveWayAt;

	Deafness(ShardSettings settings, long now) {
		this.settings = settings;
		this.timings = settings.timings();
		this.wroteAt = now;
		this.probeAt = now;
		this.giveWayAt = now;
	}

	void wrote(long now) {
		this.unheardFor += Math.min(now - this.wroteAt, this.timings.retryPeriod());
		this.wroteAt = now;
	}

	void heard() {
		this.unheardFor = 0;
		this.probe = null;
	}

	/** By then a silent watch has been replaced, and a list has had its time. */
	boolean isDeaf() {
		return this.unheardFor > this.timings.watchSilence() + this.timings.requestTimeout();
	}

	/**
	 * A leader that can see recalls a deaf member's shards. The member cannot read that,
	 * but a dry run of a write to the table it last saw meets a conflict.
	 */
	void probe(@Nullable LeaseRecord table, long now, Consumer<ShardEffect> effects) {
		if (isDeaf() && now >= this.probeAt) {
			this.probeAt = now + this.timings.requestTimeout();
			this.probe = new Request(Request.Kind.REHEARSE, table,
					new Signature(this.settings.election().identity(), 0, null), now, this.probeAt);
			effects.accept(new ShardEffect.Send(Table.PLACE, this.probe));
		}
	}

	boolean showsNewTable(Request request, Reply reply) {
		return request.equals(this.probe) && reply instanceof Failure failure
				&& failure.kind() == Failure.Kind.CONFLICT;
	}

	/** Ever more rarely, since it may be that no replica can see. */
	void giveWayAsLeader(long now, Consumer<ShardEffect> effects) {
		if (isDeaf() && now >= this.giveWayAt) {
			this.giveWayAt = now + this.givingWay.next(now - this.giveWayAt);
			effects.accept(new ShardEffect.GiveWay());
		}
	}

}
