package io.leaderelection;

import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Shows and steers the {@link LeaderScheduled} and {@linkplain KeyedJob keyed} jobs. It
 * is a bean on every replica.
 * <p>
 * An order is stored in the Lease, where the leader finds it, or the next one if nobody
 * leads. Its future completes once it is stored, and not when it has been carried out. If
 * the future fails, the order may have been stored all the same. Each method that takes a
 * job throws {@link IllegalArgumentException} if this replica has none of that name.
 */
public interface LeaderJobs {

	/**
	 * This replica's jobs, by name. It reads memory only, and on a follower is up to one
	 * renewal old, or two for a keyed job.
	 */
	List<JobStatus> status();

	/**
	 * Starts no more runs or retries until {@link #resume}, even if every replica is
	 * replaced. A run in progress goes on.
	 */
	CompletableFuture<Void> pause(String job);

	/**
	 * Ends a pause. The times that passed in it are made up only with
	 * {@link LeaderScheduled#catchUp} {@code "each"} or {@link Schedule#catchUpEach}.
	 */
	CompletableFuture<Void> resume(String job);

	/**
	 * Runs a job once on the leader, even if it is paused, as soon as no run of it is in
	 * progress. If a run is owed or awaits a retry, that is the one. Orders that have not
	 * been begun become one. It also ends the job's wait for this replica's runners.
	 * @throws IllegalArgumentException for a keyed job
	 */
	CompletableFuture<Void> runNow(String job);

	/**
	 * Runs a job once more for a due time that has passed, even if it is paused. The run
	 * has the job's retries, and leaves its schedule as it is. If that is the due time of
	 * the oldest run that is owed, the order starts that one. The future fails if 100
	 * orders for the job are waiting.
	 * @throws IllegalArgumentException for a keyed job, or a time in the future
	 */
	CompletableFuture<Void> rerun(String job, Instant due);

	/**
	 * As {@link #runNow(String)}, for one key of a {@link KeyedJob}, on its owner. If a
	 * fresh answer of {@link KeyedJob#schedules} has no such key, the owner logs an
	 * error, which shows as the job's last. The future fails if 100 orders for the job
	 * are waiting.
	 * @throws IllegalArgumentException if the job has no keys, or the key has more than
	 * 256 characters once it is URL-encoded
	 */
	CompletableFuture<Void> runNow(String job, String key);

	/**
	 * As {@link #rerun(String, Instant)}, for one key of a {@link KeyedJob}. It does not
	 * wait for a retry of another of the key's runs.
	 * @throws IllegalArgumentException as {@link #runNow(String, String)}, or for a time
	 * in the future
	 */
	CompletableFuture<Void> rerun(String job, String key, Instant due);

	/**
	 * Has the owners of a keyed job call {@link KeyedJob#schedules} within a second. Call
	 * it once a change is committed, as often as you like: a replica writes at most two
	 * such orders a second for each job, and the calls between them become one.
	 * @throws IllegalArgumentException if the job has no keys
	 */
	CompletableFuture<Void> refresh(String job);

}
