package io.leaderelection.shards;

import io.leaderelection.election.config.ElectionPlan;
import io.leaderelection.election.config.InvalidElectionPropertyException;
import io.leaderelection.election.config.LeaderElectionProperties;
import io.leaderelection.shards.rules.Table;
import org.jspecify.annotations.Nullable;

/**
 * Refuses the settings with which shards cannot work.
 */
final class ShardSettingsCheck {

	private ShardSettingsCheck() {
	}

	static int count(ElectionPlan plan) {
		if (plan.shards() < 0 || plan.shards() > Table.MOST_SHARDS) {
			throw new InvalidElectionPropertyException("shards", plan.shards(),
					"but it must be from 0 to " + Table.MOST_SHARDS,
					"Use 0 for no shards, or a count such as 64. Any number of keys can share them.");
		}
		return plan.shards();
	}

	static void checkOthers(LeaderElectionProperties properties, @Nullable String leaseName) {
		if (!properties.followersReady()) {
			throw new InvalidElectionPropertyException("followers-ready", false,
					"but with leader-election.shards followers own shards, and must get their requests",
					"Set followers-ready to true. To send some traffic to the leader alone, use pod.label.");
		}
		if (properties.migrateFromConfigMap()) {
			throw new InvalidElectionPropertyException("migrate-from-config-map", true,
					"but the old elector's leader would work beside the owners of leader-election.shards",
					"Finish the migration first, and turn shards on in a later release.");
		}
		if (leaseName != null && leaseName.length() > KubernetesShardStore.LONGEST_LEASE_NAME) {
			throw new InvalidElectionPropertyException("lease-name", leaseName,
					"but with leader-election.shards other Leases are named after it",
					"Set a name of at most " + KubernetesShardStore.LONGEST_LEASE_NAME + " characters.");
		}
	}

}
