package io.leaderelection.compatibility;

import java.util.List;
import java.util.stream.Stream;

/**
 * The released versions, oldest first.
 */
public enum Version {

	V0_1_0("8da02f1", "ReleasedApplication"), V0_2_0("8e33dc8", "ShardsAndJobs"), V0_3_0("2c4ea67", "KeysAndState");

	/** The one whose manual is a promise, and the only one that CI builds. */
	static final Version LAST = V0_3_0;

	final String commit;

	/** The class in the package {@code application} that uses what it added. */
	final String user;

	Version(String commit, String user) {
		this.commit = commit;
		this.user = user;
	}

	List<Version> andEarlier() {
		return Stream.of(values()).limit(ordinal() + 1).toList();
	}

	boolean isAtLeast(Version other) {
		return compareTo(other) >= 0;
	}

	@Override
	public String toString() {
		return name().substring(1).replace('_', '.');
	}

}
