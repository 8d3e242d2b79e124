package io.leaderelection.forwarding;

import java.util.HashMap;
import java.util.Map;

/**
 * A bound that several takers share. None gets more while it has as much as is still
 * free. So one alone gets half, and those that are stuck leave room for the others.
 */
final class Allowance {

	private final Map<Object, Long> taken = new HashMap<>();

	private long free;

	Allowance(long total) {
		this.free = total;
	}

	synchronized boolean take(Object taker, long amount) {
		if (amount == 0) {
			return true;
		}
		if (amount > this.free || this.taken.getOrDefault(taker, 0L) >= this.free) {
			return false;
		}
		this.free -= amount;
		this.taken.merge(taker, amount, Long::sum);
		return true;
	}

	synchronized void giveBack(Object taker, long amount) {
		this.free += amount;
		this.taken.computeIfPresent(taker, (same, had) -> (had > amount) ? had - amount : null);
	}

	synchronized boolean isUnused() {
		return this.taken.isEmpty();
	}

}
