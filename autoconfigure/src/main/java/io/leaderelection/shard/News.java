package io.leaderelection.shard;

import java.util.Map;

import io.leaderelection.election.Failure;
import io.leaderelection.election.LeaseRecord;
import io.leaderelection.election.Observation;

/**
 * What is heard of the table's and the members' Leases. A place is a seat's number or
 * {@link Table#PLACE}.
 */
public sealed interface News {

	/** All that exist at a resource version, by place. */
	record Listed(long version, Map<Integer, LeaseRecord> leases) implements News {
	}

	record Changed(int place, Observation observation) implements News {
	}

	/** The list has failed, or the watch has ended. */
	record Failed(Failure failure) implements News {
	}

}
