package io.leaderelection.simulation;

import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;

import io.leaderelection.election.rules.Failure;
import io.leaderelection.election.rules.LeaseStore;

/**
 * A watch: in order, but it can lag, fall silent for good, or break.
 */
final class SimulatedWatch<T> {

	private final Replica owner;

	private final Consumer<? super Failure> ending;

	private final BiConsumer<SimulatedWatch<T>, T> listener;

	private boolean open = true;

	private LeaseStore.Watch subscription;

	private long deliverAt;

	SimulatedWatch(Replica owner, Function<Consumer<T>, LeaseStore.Watch> subscribe, Consumer<? super Failure> ending,
			BiConsumer<SimulatedWatch<T>, T> listener) {
		this.ending = ending;
		this.owner = owner;
		this.listener = listener;
		owner.node.sendRequest(() -> this.subscription = subscribe.apply(this::deliver));
	}

	private void deliver(T report) {
		if (this.owner.world.now() < this.owner.node.deafUntil) {
			breakOff();
		}
		else {
			arrive(() -> this.listener.accept(this, report));
		}
	}

	private void arrive(Runnable arrival) {
		World world = this.owner.world;
		this.open &= this.owner.alive && world.now() >= this.owner.node.repliesDroppedUntil;
		if (this.open) {
			this.deliverAt = Math.max(this.deliverAt, world.now() + this.owner.node.latency());
			world.after(this.deliverAt - world.now(), arrival);
		}
		else if (this.subscription != null) {
			this.subscription.close();
		}
	}

	void lag(long delay) {
		this.deliverAt = Math.max(this.deliverAt, this.owner.world.now() + delay);
	}

	void breakOff() {
		arrive(() -> this.ending.accept(new Failure(Failure.Kind.FAILED, "410")));
		close();
	}

	void close() {
		this.open = false;
	}

}
