package io.leaderelection.shardrecorder;

/**
 * Writes the lines that the harness's shard ledger reads. It needs only the JDK, so a
 * peer can use it.
 */
public record ShardRecorder(String identity, int count, int shard, long token) {

	public static final String MARK = "## ";

	public static final String WORK = "work";

	public static final String END = "end";

	public static final String READY = "ready";

	/** Reports that the shard was led at this time on the monotonic clock. */
	public void worked(long time) {
		print(WORK, time);
	}

	public void ended() {
		print(END, System.nanoTime());
	}

	/** Reports that the application has started. */
	public static void ready(String identity) {
		new ShardRecorder(identity, 0, 0, 0).print(READY, System.nanoTime());
	}

	private void print(String what, long time) {
		System.out.println(MARK + what + " " + this.identity + " " + this.count + " " + this.shard + " " + this.token
				+ " " + time);
	}

}
