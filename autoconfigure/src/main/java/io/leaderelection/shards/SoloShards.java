package io.leaderelection.shards;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.IntFunction;

import io.leaderelection.Term;
import io.leaderelection.election.scope.TermWork;
import io.leaderelection.election.testing.SoloKeys;
import io.leaderelection.election.testing.SoloLeadership;
import io.leaderelection.shards.driver.Sharding;
import org.jspecify.annotations.Nullable;

/**
 * Takes single shards from a replica whose election is off, and gives them back.
 */
final class SoloShards implements SoloKeys {

	private static final long UNTIL_GRANTED = Duration.ofDays(3650).toNanos();

	private final Sharding shards;

	private final IntFunction<@Nullable Term> announced;

	/** A key of each shard that was taken away. */
	private final Map<Integer, String> revoked = new ConcurrentHashMap<>();

	/**
	 * Creates the helper.
	 * @param announced gives a shard's latest term whose granted listeners have returned
	 */
	SoloShards(Sharding shards, IntFunction<@Nullable Term> announced) {
		this.shards = shards;
		this.announced = announced;
	}

	@Override
	public void grant(String key) {
		int shard = this.shards.shardOf(key);
		Term before = this.announced.apply(shard);
		this.revoked.remove(shard);
		if (!holds(key)) {
			this.shards.welcome(key);
		}
		await(() -> {
			Term latest = this.announced.apply(shard);
			return (latest != null && (!latest.equals(before) || latest.shouldContinue()))
					|| this.shards.failsToLoad(shard);
		});
	}

	@Override
	public void revoke(String key) {
		int shard = this.shards.shardOf(key);
		if (this.revoked.put(shard, key) == null && !holds(key)) {
			// It is only backing off, and would come back by itself.
			this.shards.welcome(key);
			await(() -> holds(key));
		}
		this.shards.stepDown(key, UNTIL_GRANTED);
		await(() -> this.shards.status().grantOf(shard).isEmpty());
	}

	/** Its state may still be loading. */
	private boolean holds(String key) {
		TermWork work = this.shards.workOf(key);
		return work != null && work.term().shouldContinue();
	}

	@Override
	public void grantAll() {
		List.copyOf(this.revoked.values()).forEach(this::grant);
	}

	private void await(BooleanSupplier change) {
		SoloLeadership.await(change, () -> this.shards.status().workOverdue());
	}

}
