package io.leaderelection.harness;

import java.nio.channels.FileChannel;
import java.nio.file.StandardOpenOption;
import java.util.List;

/**
 * Runs the tests' Maven builds one at a time, across JVMs, because Maven 3.8 does not
 * lock the repository that they share.
 */
public final class Maven {

	private Maven() {
	}

	/** Runs a command that calls Maven and must succeed, and returns its output. */
	public static synchronized String runAlone(List<String> command) {
		return Waits.get(() -> {
			try (FileChannel turn = FileChannel.open(Project.TARGET.resolve("maven.lock"), StandardOpenOption.CREATE,
					StandardOpenOption.WRITE)) {
				turn.lock();
				return Child.run(command.toArray(String[]::new));
			}
		});
	}

}
