package io.leaderelection.shardrecorder;

import io.leaderelection.LeaderScheduled;
import io.leaderelection.Leadership;
import io.leaderelection.Shards;

/**
 * Adds a job that says so each second.
 */
public class RecordedShardsAndJob extends RecordedShardWork {

	public static final String TICK = "The job has ticked";

	public RecordedShardsAndJob(Leadership leadership, Shards shards) {
		super(leadership, shards, "");
	}

	@LeaderScheduled(cron = "* * * * * *")
	public void tick() {
		System.out.println(TICK);
	}

}
