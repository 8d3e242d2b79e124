package io.leaderelection.brokers;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;

import org.junit.jupiter.api.Assumptions;

/**
 * The programs that some tests need, beside a JDK.
 */
public final class Programs {

	private Programs() {
	}

	/** Skips the test and says why, or fails it in CI. */
	public static <T> T missing(String remedy) {
		if (Boolean.parseBoolean(System.getenv("CI"))) {
			throw new AssertionError(remedy);
		}
		// Maven shows neither the reason for a skip nor System.err.
		new PrintStream(new FileOutputStream(FileDescriptor.err), true).println("SKIPPING: " + remedy);
		return Assumptions.abort(remedy);
	}

}
