package io.leaderelection.simulation;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

import io.leaderelection.election.rules.Failure;
import io.leaderelection.election.rules.Reply;

/**
 * One process in the election.
 */
abstract class Replica {

	final String identity;

	final Node node;

	final World world;

	final Simulation simulation;

	boolean alive = true;

	long pausedUntil = Long.MIN_VALUE;

	private final long bornAt;

	Replica(Simulation simulation, Node node, String identity) {
		this.simulation = simulation;
		this.world = simulation.world;
		this.node = node;
		this.identity = identity;
		this.bornAt = this.world.now();
	}

	abstract void start();

	abstract void stepDown();

	abstract void shutDown();

	boolean hasShards() {
		return false;
	}

	boolean isWorking() {
		return false;
	}

	/**
	 * The stated limit under which this replica may still work beside another, if any.
	 */
	Limit whyWorkMayOverlap() {
		return null;
	}

	long clock() {
		return (long) ((this.world.now() - this.bornAt) * this.node.clockRate);
	}

	long delayUntil(long localTime) {
		return (long) ((localTime - clock()) / this.node.clockRate) + 2;
	}

	/** Sends a request over the node's link, through a server that sometimes fails. */
	void call(Supplier<Reply> operation, Consumer<Reply> listener) {
		if (this.node.nextConnectionIsDead) {
			this.node.nextConnectionIsDead = false;
			this.node.deadConnectionAt = this.world.now();
			return;
		}
		long slowness = this.node.slowness();
		long onTheWayThere = this.world.between(0, slowness);
		long onTheWayBack = slowness - onTheWayThere + this.node.answersLateBy;
		Consumer<Reply> slowListener = (reply) -> this.world.after(onTheWayBack, () -> listener.accept(reply));
		if (onTheWayThere + onTheWayBack > 0) {
			this.world.after(onTheWayThere, () -> send(operation, slowListener));
		}
		else {
			send(operation, listener);
		}
	}

	private void send(Supplier<Reply> operation, Consumer<Reply> listener) {
		this.node.sendRequest(() -> {
			Reply reply = (this.world.now() < this.node.refusedUntil) ? new Failure(Failure.Kind.FAILED, "503")
					: this.node.flakes() ? serverError(operation) : operation.get();
			this.node.sendReply(() -> listener.accept(reply));
		});
	}

	private Failure serverError(Supplier<Reply> operation) {
		if (this.world.chance(0.3)) {
			operation.get();
			return new Failure(Failure.Kind.FAILED, "504 after the write landed");
		}
		return this.world.pick(List.of(new Failure(Failure.Kind.FAILED, "500"),
				new Failure(Failure.Kind.CONFLICT, "409"), new Failure(Failure.Kind.REFUSED, "403"),
				new Failure(Failure.Kind.FAILED, "429", this.world.between(1, 60) * World.SECOND)));
	}

	ApiServer.Spec claim(String holder) {
		return new ApiServer.Spec(holder, this.node.timings.leaseDurationSeconds(), wallMicros());
	}

	ApiServer.Spec release() {
		return new ApiServer.Spec("", 1, wallMicros());
	}

	private long wallMicros() {
		return ChronoUnit.MICROS.between(Instant.EPOCH, this.node.wallClock());
	}

	@Override
	public String toString() {
		return this.identity;
	}

}
