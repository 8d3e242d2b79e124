package io.leaderelection.election.scope;

import java.util.function.Consumer;
import java.util.function.Predicate;

import io.leaderelection.election.rules.Urgency;
import io.leaderelection.election.support.LogText;
import org.jspecify.annotations.Nullable;

/**
 * A piece of running leader work. Close it when that work itself has ended, and not
 * before. One that is tied to a thread is closed on that thread.
 */
public final class WorkPermit implements AutoCloseable {

	private final TermWork work;

	private final long number;

	private final String name;

	private final @Nullable Thread thread;

	private final Consumer<Urgency> stopper;

	private final Runnable afterClose;

	private final long admittedAt = System.nanoTime();

	private volatile @Nullable String key;

	private volatile boolean task;

	WorkPermit(TermWork work, String name, @Nullable Thread thread, Consumer<Urgency> stopper, Runnable afterClose) {
		this.work = work;
		this.number = work.nextPermitNumber();
		this.name = name;
		this.thread = thread;
		this.stopper = stopper;
		this.afterClose = afterClose;
	}

	long number() {
		return this.number;
	}

	public String name() {
		return this.name;
	}

	/** Names the key that the work is for, so that an operator can find it. */
	public void setKey(@Nullable String key) {
		this.key = key;
	}

	public @Nullable String key() {
		return this.key;
	}

	public void markAsTask() {
		this.task = true;
	}

	/** Whether it is meant to last all term, so that its age is no sign of trouble. */
	public boolean isTask() {
		return this.task;
	}

	/** By {@link System#nanoTime()}. */
	public long admittedAt() {
		return this.admittedAt;
	}

	public boolean runsOn(Predicate<Thread> threads) {
		return this.thread != null && threads.test(this.thread);
	}

	void stop(Urgency urgency) {
		this.stopper.accept(urgency);
	}

	/** Whether it is closed, or excused because its thread waits for the shutdown. */
	public boolean hasEnded() {
		return !this.work.counts(this);
	}

	@Override
	public String toString() {
		String known = this.key;
		return this.name + ((known != null) ? " for the key '" + LogText.of(known) + "'" : "");
	}

	@Override
	public void close() {
		this.work.ended(this);
		this.afterClose.run();
	}

}
