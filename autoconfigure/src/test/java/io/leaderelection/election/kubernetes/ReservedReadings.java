package io.leaderelection.election.kubernetes;

import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

import com.fasterxml.jackson.databind.JsonNode;
import io.leaderelection.election.rules.LeaseRecord;
import io.leaderelection.election.rules.Request;

/**
 * How each kind of replica reads what a replica with shards has written, for the
 * simulation.
 */
public record ReservedReadings(LeaseRecord withShards, LeaseRecord withoutShards) {

	private static final Map<Integer, LeaseFormat> FORMATS = new ConcurrentHashMap<>();

	public static ReservedReadings of(Request write, int leaseSeconds) {
		LeaseFormat plain = FORMATS.computeIfAbsent(leaseSeconds,
				(seconds) -> new LeaseFormat(new ObjectName("ns", "lease"), seconds));
		ReservedForm reserved = new ReservedForm(plain, leaseSeconds);
		JsonNode lease = reserved.encode(new Request(write.kind(), null, write.signature(), 0, 0), Instant.EPOCH);
		return new ReservedReadings(reserved.decode(lease), plain.decode(lease));
	}

}
