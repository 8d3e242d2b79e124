package io.leaderelection;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;

/**
 * A job with a schedule for each of many keys, such as tenants. Declare it as a bean,
 * whose name is the job's. Each due time runs on its key's owner, or on the leader if
 * shards are off.
 * <p>
 * A key never overlaps itself. Its due times that pass while it cannot run become one
 * run, for the oldest, unless its schedule says {@link Schedule#catchUpEach}. A crash
 * repeats the runs that have ended since the last renewal, so make a run safe to repeat.
 * A handover repeats none while the Lease can list the keys that await a retry, which is
 * usually 5,000.
 */
public interface KeyedJob {

	/**
	 * Every key, and when it is due, which must be the same on all replicas. It is called
	 * on a thread of its own: when this replica gains keys or hands them over, at whole
	 * multiples of {@link #refreshEvery} on the wall clock, and on
	 * {@link LeaderJobs#refresh}. What is due just at such a multiple waits for the
	 * answer, for up to three seconds. A new key or schedule counts from the answer
	 * before.
	 * <p>
	 * If it throws, the last answer stays in force, and keys that this replica has gained
	 * since wait. The same holds if it has more than 2,000,000 keys, or if it takes
	 * longer than {@code refreshEvery} and 10 seconds, when it is interrupted. A key
	 * whose schedule is {@code null} or cannot be read is reported, and holds up no
	 * other. An empty answer, where there were keys, is believed only after ten minutes.
	 */
	Map<String, Schedule> schedules();

	/**
	 * Does one key's work, on one of the job's threads. The run counts as cut short, and
	 * is repeated, if a handover has told it to stop. A loss interrupts it.
	 * @param due the time that the run is for, which a retry or a repeat keeps
	 * @param term that of the key's shard, or of the leader
	 * @throws Exception to fail the attempt, which the key's schedule may retry
	 */
	void run(String key, Instant due, Term term) throws Exception;

	/** How many keys run at once on one replica, from 1 to 256. Asked at startup. */
	default int concurrency() {
		return 4;
	}

	/** The period of the calls of {@link #schedules}. Asked at startup. */
	default Duration refreshEvery() {
		return Duration.ofMinutes(1);
	}

}
