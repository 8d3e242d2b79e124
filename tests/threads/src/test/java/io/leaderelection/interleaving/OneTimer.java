package io.leaderelection.interleaving;

import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

import io.leaderelection.election.concurrent.Loop;
import io.leaderelection.election.concurrent.Platform;
import io.leaderelection.election.concurrent.WallTimer;

/**
 * A timer with one alarm, which goes off when the story says so.
 */
public final class OneTimer implements WallTimer {

	private volatile Runnable alarm;

	public void fire() {
		Runnable due = this.alarm;
		if (due != null) {
			due.run();
		}
	}

	@Override
	public Instant now() {
		return Instant.EPOCH;
	}

	@Override
	public Runnable after(Duration delay, Runnable action) {
		this.alarm = action;
		return this::clear;
	}

	@Override
	public void clear() {
		this.alarm = null;
	}

	/** Has this timer, and no thread that the story has not started. */
	public Platform platform() {
		return new Platform() {

			@Override
			public WallTimer wallTimer(String name, Consumer<Throwable> onFailure) {
				return OneTimer.this;
			}

			@Override
			public long now() {
				return 0;
			}

			@Override
			public Executor pool(String name, int threads) {
				throw new UnsupportedOperationException();
			}

			@Override
			public void spawn(String name, Runnable task) {
				throw new UnsupportedOperationException();
			}

			@Override
			public void after(long delay, Runnable task) {
				throw new UnsupportedOperationException();
			}

			@Override
			public LoopControl run(Loop loop) {
				throw new UnsupportedOperationException();
			}

			@Override
			public void halt(String why) {
				throw new UnsupportedOperationException();
			}

		};
	}

}
