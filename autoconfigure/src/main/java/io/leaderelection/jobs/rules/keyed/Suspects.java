package io.leaderelection.jobs.rules.keyed;

/**
 * Which runs under suspicion a job has in progress on one replica. Nobody can tell which
 * run killed a process, so a run's last chance does not share it with another suspect.
 */
public enum Suspects {

	NONE, SOME, LAST_CHANCE;

	public Suspects and(Suspects other) {
		return (compareTo(other) >= 0) ? this : other;
	}

}
