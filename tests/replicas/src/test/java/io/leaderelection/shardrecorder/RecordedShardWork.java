package io.leaderelection.shardrecorder;

import java.io.File;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

import io.leaderelection.Leadership;
import io.leaderelection.ShardTask;
import io.leaderelection.Shards;
import io.leaderelection.Term;

import org.springframework.beans.factory.annotation.Value;

/**
 * Added to an application from outside, to work on each shard and report it. No run heeds
 * an interrupt. An odd shard's run goes on for a while into a drain. Any run goes on for
 * as long as the folder {@code recorder.stuck} has a file with its shard's number.
 */
public class RecordedShardWork implements ShardTask {

	private static final long LAST_BATCH = TimeUnit.MILLISECONDS.toNanos(400);

	private static final long PERIOD = TimeUnit.MILLISECONDS.toNanos(40);

	private final Leadership leadership;

	private final Shards shards;

	private final String stuck;

	public RecordedShardWork(Leadership leadership, Shards shards, @Value("${recorder.stuck:}") String stuck) {
		this.leadership = leadership;
		this.shards = shards;
		this.stuck = stuck;
	}

	@Override
	public void run(int shard, Term term) {
		ShardRecorder recorder = new ShardRecorder(this.leadership.identity(), this.shards.count(), shard,
				term.fencingToken());
		workWhile(recorder, term::shouldContinue);
		long drainBegan = System.nanoTime();
		workWhile(recorder, () -> shard % 2 == 1 && term.isValid() && System.nanoTime() - drainBegan < LAST_BATCH);
		workWhile(recorder, () -> !this.stuck.isEmpty() && new File(this.stuck, Integer.toString(shard)).exists());
		recorder.ended();
	}

	// The time is read first, so that a pause cannot date work later than its check.
	private static void workWhile(ShardRecorder recorder, BooleanSupplier condition) {
		for (long time = System.nanoTime(); condition.getAsBoolean(); time = System.nanoTime()) {
			recorder.worked(time);
			Thread.interrupted();
			LockSupport.parkNanos(PERIOD);
		}
	}

}
