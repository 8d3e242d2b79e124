package io.leaderelection.simulation;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

import io.leaderelection.election.Failure;
import io.leaderelection.election.Reply;

/**
 * One process in the election.
 */
abstract class Replica {

	final String identity;

	final Node node;

	final World world;

	final Simulation simulation;

	boolean alive = true;

	long pausedUntil;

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

	long clock() {
		return (long) ((this.world.now() - this.bornAt) * this.node.clockRate);
	}

	long delayUntil(long localTime) {
		return (long) ((localTime - clock()) / this.node.clockRate) + 2;
	}

	/** Sends a request over the node's link, through a server that sometimes fails. */
	void call(Supplier<Reply> operation, Consumer<Reply> listener) {
		this.node.sendRequest(() -> {
			Reply reply = this.node.flakes() ? serverError(operation) : operation.get();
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

	ApiServer.Spec claim() {
		return new ApiServer.Spec(this.identity, this.node.timings.leaseDurationSeconds(), wallMicros());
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
