package io.leaderelection.shards.driver;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;

import io.leaderelection.LeadershipRevokedEvent.Reason;
import io.leaderelection.election.driver.TermHistory;
import io.leaderelection.election.driver.TroubleLog;
import io.leaderelection.shards.rules.Rank;
import io.leaderelection.shards.rules.ShardEffect;
import io.leaderelection.shards.rules.ShardSetFormat;
import io.leaderelection.shards.rules.Sharder;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * Writes one line for all the shards that come or go together.
 */
final class ShardLog {

	private static final Logger logger = LoggerFactory.getLogger(ShardLog.class);

	private final String lease;

	private final TroubleLog trouble;

	private final TermHistory history;

	private Rank rank = Rank.ABLE;

	ShardLog(ShardSetup setup, LongSupplier clock, TermHistory history) {
		this.history = history;
		this.lease = setup.settings().election().lease();
		this.trouble = new TroubleLog(logger, "The sharding of " + this.lease, clock, setup.permissionsAdvice());
	}

	void note(Sharder.Outcome outcome) {
		List<Integer> granted = new ArrayList<>();
		Map<Why, List<Integer>> revoked = new LinkedHashMap<>();
		for (ShardEffect effect : outcome.effects()) {
			if (effect instanceof ShardEffect.Grant grant) {
				granted.add(grant.shard());
			}
			else if (effect instanceof ShardEffect.Revoke revoke) {
				revoked.computeIfAbsent(new Why(revoke.reason(), revoke.cause()), (why) -> new ArrayList<>())
					.add(revoke.shard());
			}
		}
		noteRank(outcome.status().rank());
		revoked.forEach((why, shards) -> {
			logger.atLevel((why.reason() == Reason.LOST) ? Level.WARN : Level.INFO)
				.log("Shards {} of {} revoked ({}): {}", ShardSetFormat.format(shards), this.lease, why.reason(),
						why.cause());
			this.history.add("shards " + ShardSetFormat.format(shards), why.reason(), why.cause());
		});
		if (!granted.isEmpty()) {
			logger.info("Shards {} of {} granted, out of {}", ShardSetFormat.format(granted), this.lease,
					outcome.status().count());
			this.history.add("shards " + ShardSetFormat.format(granted), null, "the table gives them to this replica");
		}
		this.trouble.note(outcome.status().problem());
	}

	private void noteRank(Rank next) {
		if (next != this.rank && next.isFault()) {
			logger.warn("This replica leaves the shards of {} to others, because {}", this.lease, next.reason());
		}
		else if (next == Rank.ABLE && this.rank.isFault()) {
			logger.info("This replica can run shards of {} again", this.lease);
		}
		this.rank = next;
	}

	void overdue(String work) {
		logger.error("A shard's work did not stop within the drain timeout, so it is interrupted, and liveness is down "
				+ "until it has stopped: {}", work);
	}

	private record Why(Reason reason, String cause) {
	}

}
