package io.leaderelection.autoconfigure;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;

import io.leaderelection.TestLeadership;
import io.leaderelection.election.driver.Election;
import io.leaderelection.election.scope.TermWork;

import org.springframework.context.ApplicationContext;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Work that ignores interrupts and ends when the test says so.
 */
final class StubbornWork implements AutoCloseable {

	private final Semaphore started = new Semaphore(0);

	private final CountDownLatch finished = new CountDownLatch(1);

	private volatile boolean interrupted;

	String run() {
		this.started.release();
		while (true) {
			try {
				this.finished.await();
				return "done";
			}
			catch (InterruptedException ex) {
				this.interrupted = true;
			}
		}
	}

	void awaitStart() {
		Contexts.await().until(this.started::tryAcquire);
	}

	boolean hasStarted() {
		return this.started.availablePermits() > 0;
	}

	void awaitInterrupt() {
		Contexts.await().until(() -> this.interrupted);
	}

	void finish() {
		this.finished.countDown();
	}

	@Override
	public void close() {
		finish();
	}

	/** Steps down, and returns the term's work once only calls can be holding it up. */
	static TermWork beginDrain(ApplicationContext context) {
		Election election = context.getBean(Election.class);
		TermWork work = election.work();
		election.stepDown();
		return revoked(work);
	}

	/** Loses the Lease on another thread, since that waits for the work. */
	static TermWork beginLoss(ApplicationContext context) {
		TermWork work = context.getBean(Election.class).work();
		Thread loser = new Thread(new FutureTask<>(context.getBean(TestLeadership.class)::lose, null));
		loser.setDaemon(true);
		loser.start();
		return revoked(work);
	}

	private static TermWork revoked(TermWork work) {
		Contexts.await().until(() -> !work.describe().contains("the event listeners"));
		return work;
	}

	/** Checks that the term waits for this work, and for nothing else. */
	void holdsUp(TermWork work) {
		assertThat(work.hasStopped()).as("stopped while the work runs").isFalse();
		finish();
		Contexts.await().until(work::hasStopped);
	}

}
