package io.leaderelection.shards.rules;

import java.util.Map;

import io.leaderelection.election.rules.Failure;
import io.leaderelection.election.rules.LeaseRecord;
import io.leaderelection.election.rules.Observation;

/**
 * What is heard of the table's and the members' Leases. A place is a seat's number or
 * {@link Table#PLACE}.
 */
public sealed interface ShardUpdate {

	/** All that exist at a resource version, by place. */
	record Listed(long version, Map<Integer, LeaseRecord> leases) implements ShardUpdate {
	}

	record Changed(int place, Observation observation) implements ShardUpdate {
	}

	/** The list has failed, or the watch has ended. */
	record Failed(Failure failure) implements ShardUpdate {
	}

}
