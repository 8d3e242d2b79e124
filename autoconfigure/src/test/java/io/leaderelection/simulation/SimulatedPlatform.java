package io.leaderelection.simulation;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.OptionalLong;
import java.util.concurrent.Executor;

import io.leaderelection.election.concurrent.Loop;
import io.leaderelection.election.concurrent.Platform;

/**
 * One process's clock and threads, in virtual time. All of them stand still in a pause.
 */
final class SimulatedPlatform implements Platform, Platform.LoopControl {

	private final Replica process;

	private final World world;

	private final Runnable afterTurn;

	private final Deque<Runnable> runnable = new ArrayDeque<>();

	private boolean running;

	private Loop loop;

	private boolean inTurn;

	private boolean woken;

	/**
	 * Counts the readings of the clock down to the one that may be followed by a stall.
	 */
	private long readingsToStall;

	private boolean stallsLate;

	private boolean stalled;

	private long stalledUntil = Long.MIN_VALUE;

	private long timerAt = Long.MAX_VALUE;

	private long turnBeganAt;

	SimulatedPlatform(Replica process, Runnable afterTurn) {
		this.process = process;
		this.world = process.world;
		this.afterTurn = afterTurn;
	}

	@Override
	public long now() {
		long now = this.process.clock();
		if (--this.readingsToStall == 0) {
			if (this.process.node.flakes() && this.world.chance(0.5)) {
				if (this.stallsLate) {
					// The election has had its part of this turn.
					this.afterTurn.run();
				}
				this.world.note(this.process, "stalls just after reading its clock", "");
				this.stalled = true;
				this.world.runUntil(this.world.now() + this.world.faultLength());
				this.stalled = false;
				this.stalledUntil = this.world.now();
			}
		}
		return now;
	}

	/** Whether the process or its loop has stood still within so much of its own time. */
	boolean wasPausedWithin(long period) {
		return this.stalled
				|| Math.max(this.stalledUntil, this.process.pausedUntil) + period + World.MILLI >= this.world.now();
	}

	boolean isInTurn() {
		return this.inTurn;
	}

	boolean hasInputs() {
		return this.woken;
	}

	/** Whether the last turn acted on the present time. */
	boolean isUpToDate() {
		return this.turnBeganAt == this.world.now();
	}

	@Override
	public Executor pool(String name, int threads) {
		return this::execute;
	}

	@Override
	public void spawn(String name, Runnable task) {
		execute(task);
	}

	void execute(Runnable task) {
		this.runnable.add(task);
		if (!this.running) {
			this.running = true;
			this.world.after(0, this::runTasks);
		}
	}

	private void runTasks() {
		if (this.world.now() < this.process.pausedUntil) {
			this.world.after(this.process.pausedUntil - this.world.now(), this::runTasks);
			return;
		}
		while (this.process.alive && !this.runnable.isEmpty()) {
			this.runnable.poll().run();
		}
		this.running = false;
	}

	@Override
	public void after(long delay, Runnable task) {
		this.world.after((long) (delay / this.process.node.clockRate), () -> execute(task));
	}

	@Override
	public LoopControl run(Loop loop) {
		this.loop = loop;
		return this;
	}

	@Override
	public void wake() {
		if (!this.woken && !this.inTurn) {
			this.world.after(0, this::turn);
		}
		this.woken = true;
	}

	private void turn() {
		if (!this.process.alive) {
			return;
		}
		if (this.world.now() < this.process.pausedUntil) {
			this.world.after(this.process.pausedUntil - this.world.now(), this::turn);
			return;
		}
		this.woken = false;
		this.inTurn = true;
		this.stallsLate = this.process.simulation.shards != null && this.world.chance(0.5);
		this.readingsToStall = this.stallsLate ? 2 : 1;
		this.turnBeganAt = this.world.now();
		OptionalLong wakeAt = this.loop.turn();
		this.readingsToStall = 0;
		this.inTurn = false;
		if (!this.process.alive) {
			// It was killed in a stall, so the rest of the turn never happened.
			return;
		}
		if (this.woken) {
			this.world.after(0, this::turn);
		}
		else if (wakeAt.isPresent() && wakeAt.getAsLong() < this.timerAt) {
			setTimer(wakeAt.getAsLong());
		}
		this.afterTurn.run();
	}

	private void setTimer(long at) {
		this.timerAt = at;
		this.world.after(this.process.delayUntil(at), () -> {
			if (at == this.timerAt) {
				this.timerAt = Long.MAX_VALUE;
				wake();
			}
		});
	}

	@Override
	public void letJvmExit() {
	}

	@Override
	public void halt(String why) {
		this.world.note(this.process, "HALTS:", why);
		this.process.simulation.halted(this.process);
	}

}
