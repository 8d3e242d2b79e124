package io.leaderelection.election.driver;

import java.time.Duration;
import java.util.stream.Stream;

import io.leaderelection.election.concurrent.Threads;
import io.leaderelection.election.scope.Scope;

/**
 * Waits for an election that is stopping.
 * <p>
 * Leader work can itself close the context or call {@code System.exit}, and is then
 * waiting for the very drain that waits for it. Such work counts as ended.
 */
public final class Shutdown {

	/** For overdue work to heed its interrupt, and for the observers' last requests. */
	private static final Duration GRACE = Duration.ofSeconds(4);

	private final ElectionDriver driver;

	private volatile boolean follows;

	Shutdown(ElectionDriver driver, boolean follows) {
		this.driver = driver;
		this.follows = follows;

		// Before the drain, which would interrupt them.
		excuseWaitingThreads();
	}

	/**
	 * Returns once the Lease is released, or when work outlasts its time. The rest of the
	 * application's shutdown may yet end that work, so the election goes on without
	 * keeping the JVM alive.
	 */
	public void awaitDrain() {
		Threads.await(() -> {
			excuseWaitingThreads();
			return hasEnded();
		}, GRACE.plusNanos(this.driver.timings().drainTimeout()));
		// What a state is saved to must stay open, however late its unloading began.
		Threads.await(() -> this.driver.allScopes().stream().noneMatch(Scope::isUnloading),
				Duration.ofNanos(this.driver.timings().drainTimeout()));
		awaitRelease();
		this.driver.context.loop().letJvmExit();
	}

	/** If the work has stopped by now, gives the release its time. */
	public void awaitRelease() {
		if (this.driver.allScopes().stream().noneMatch(Scope::isWorking)) {
			Threads.await(this::hasEnded, GRACE.plusNanos(this.driver.timings().requestTimeout()));
		}
	}

	/** Ends an election that has gone on following after its handover. */
	public void stopFollowing() {
		if (this.follows) {
			this.follows = false;
			this.driver.shutDown();
		}
	}

	public void whenOver(Runnable action) {
		Threads.then(this.driver.ended(), (nothing) -> action.run());
	}

	private boolean hasEnded() {
		return this.follows ? this.driver.hasLeft() : this.driver.ended().isDone();
	}

	private void excuseWaitingThreads() {
		this.driver.allScopes().forEach((scope) -> scope.excuse(Shutdown::waitsForShutdown));
	}

	private static boolean waitsForShutdown(Thread thread) {
		return thread.equals(Thread.currentThread()) || Stream.of(thread.getStackTrace())
			.anyMatch((frame) -> frame.getClassName().equals("java.lang.Shutdown")
					&& frame.getMethodName().equals("exit"));
	}

}
