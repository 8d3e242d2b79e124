package io.leaderelection.shards;

import java.util.List;
import java.util.Optional;

import io.leaderelection.election.config.ElectionPlan;
import io.leaderelection.election.config.InvalidElectionPropertyException;
import io.leaderelection.election.context.ElectionHost;
import io.leaderelection.election.context.ElectionStart;
import io.leaderelection.election.context.Feature;
import io.leaderelection.election.driver.KeyOwners;
import io.leaderelection.election.rules.Signature;
import io.leaderelection.election.scope.TermWork;
import io.leaderelection.guard.KeyedWork;
import org.jspecify.annotations.Nullable;

/**
 * Plugs shards into the election and the guard, if they are on.
 */
public final class ShardsFeature implements Feature, KeyedWork, KeyOwners {

	private final @Nullable ShardHost host;

	ShardsFeature(ElectionPlan plan, ElectionHost election) {
		int count = ShardSettingsCheck.count(plan);
		this.host = (count > 0) ? election.shared(ShardHost.class, () -> new ShardHost(count, election.election()))
				: null;
	}

	@Override
	public void addTo(ElectionStart start) {
		if (this.host != null) {
			this.host.addTo(start);
		}
	}

	@Override
	public Optional<Report> report() {
		return (this.host != null) ? Optional.of(this.host.report()) : Optional.empty();
	}

	@Override
	public List<? extends Meters> meters() {
		return (this.host != null) ? List.of(new ShardMeters(this.host.report())) : List.of();
	}

	@Override
	public @Nullable TermWork workOf(String key) {
		if (this.host == null) {
			throw InvalidElectionPropertyException.shardsNeeded("a @LeaderOnly method has a key");
		}
		return this.host.sharding().workOf(key);
	}

	@Override
	public Optional<Signature> ownerOf(String key) {
		return host().flatMap((shards) -> shards.sharding().signatureOfOwner(key));
	}

	public Optional<ShardHost> host() {
		return Optional.ofNullable(this.host);
	}

}
