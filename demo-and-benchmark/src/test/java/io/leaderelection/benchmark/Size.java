package io.leaderelection.benchmark;

import java.time.Duration;

/**
 * How much is measured. The smallest size only shows that a part works.
 */
final class Size {

	static final String SMALLEST = "benchmark.smallest";

	static final String RUNS = "benchmark.runs";

	private Size() {
	}

	static boolean isSmallest() {
		return Boolean.getBoolean(SMALLEST);
	}

	static int runs(int usual) {
		return Integer.getInteger(RUNS, isSmallest() ? 1 : usual);
	}

	/** How many replicas a large deployment has. */
	static int crowd() {
		return isSmallest() ? 2 : 30;
	}

	/** For how long requests are counted. */
	static Duration window() {
		return Duration.ofSeconds(isSmallest() ? 10 : 60);
	}

	static double perMinute(long inWindow) {
		return inWindow * 60.0 / window().toSeconds();
	}

}
