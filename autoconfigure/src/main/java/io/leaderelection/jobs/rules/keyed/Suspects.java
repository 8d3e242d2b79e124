package io.leaderelection.jobs.rules.keyed;

/**
 * The attempts of a job on one replica whose start was announced, so that a death counts
 * against them. Nobody can tell which run killed a process, so a run's last chance keeps
 * apart from the others for a short time. No other run waits for any of them.
 *
 * @param waiting how many have not begun
 * @param any whether one is recent enough to be suspected, or is about to come
 * @param lastChance whether such a one is on its last chance
 */
public record Suspects(int waiting, boolean any, boolean lastChance) {

	public static final Suspects NONE = new Suspects(0, false, false);

	/** A run that has not killed its process in so many milliseconds is only slow. */
	static final long CLEARED_AFTER = 15_000;

	public Suspects and(Suspects other) {
		return other.equals(NONE) ? this : new Suspects(this.waiting + other.waiting, this.any || other.any,
				this.lastChance || other.lastChance);
	}

	boolean allowLastChance(long readySince, long now) {
		return !this.lastChance && (!this.any || now >= readySince + CLEARED_AFTER);
	}

}
