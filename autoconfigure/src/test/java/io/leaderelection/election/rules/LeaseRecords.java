package io.leaderelection.election.rules;

import java.util.Map;

/**
 * Makes records with only the parts that most tests need.
 */
public final class LeaseRecords {

	private LeaseRecords() {
	}

	public static LeaseRecord of(String holder, int seconds, Signature signature, long version, Object fingerprint,
			Object source) {
		return of(holder, seconds, signature, Map.of(), version, fingerprint, source);
	}

	public static LeaseRecord of(String holder, int seconds, Signature signature, Map<String, String> notes,
			long version, Object fingerprint, Object source) {
		return new LeaseRecord(holder, seconds, signature, notes, Map.of(), Map.of(), version, fingerprint, source);
	}

}
