package io.leaderelection.shardrecorder;

import java.io.File;
import java.util.concurrent.CountDownLatch;

import io.leaderelection.ShardTask;
import io.leaderelection.Shards;
import io.leaderelection.Term;

import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.ApplicationArguments;
import org.springframework.boot.ApplicationRunner;

/**
 * Added to an application from outside: tasks and a runner that misbehave for as long as
 * the folder {@code recorder.trouble} has a file of a certain name.
 */
public class TroubledTasks implements ShardTask, ApplicationRunner {

	/** The key whose task throws on every replica, and the name of its file. */
	public static final String POISON = "poison";

	/** Followed by a replica's name, for a {@link ShardTask} that throws there. */
	public static final String BROKEN = "broken-";

	/** Followed by a replica's name, for a runner that is still at work there. */
	public static final String MIGRATING = "migrating-";

	private final String folder;

	private final String replica = System.getenv("HOSTNAME");

	public TroubledTasks(Shards shards, @Value("${recorder.trouble}") String folder,
			@Value("${recorder.keys:0}") int keys) {
		this.folder = folder;
		shards.run(POISON, (term) -> workUnless(POISON));
		for (int key = 0; key < keys; key++) {
			shards.run("tenant-" + key, (term) -> new CountDownLatch(1).await());
		}
	}

	@Override
	public void run(int shard, Term term) throws InterruptedException {
		workUnless(BROKEN + this.replica);
	}

	private void workUnless(String trouble) throws InterruptedException {
		while (!new File(this.folder, trouble).exists()) {
			Thread.sleep(50);
		}
		throw new IllegalStateException("Pretending to be " + trouble);
	}

	@Override
	public void run(ApplicationArguments arguments) throws InterruptedException {
		while (new File(this.folder, MIGRATING + this.replica).exists()) {
			Thread.sleep(50);
		}
	}

}
