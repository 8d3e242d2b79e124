package io.leaderelection.simulation;

import java.util.function.BiConsumer;

import io.leaderelection.election.Failure;
import io.leaderelection.election.LeaseStore;
import io.leaderelection.election.Reply;

/**
 * A watch: in order, but it can lag, fall silent for good, or break.
 */
final class SimulatedWatch {

	private final Replica owner;

	private final BiConsumer<SimulatedWatch, Reply> listener;

	private boolean open = true;

	private LeaseStore.Watch subscription;

	private long deliverAt;

	SimulatedWatch(Replica owner, LeaseStore store, long afterVersion, BiConsumer<SimulatedWatch, Reply> listener) {
		this.owner = owner;
		this.listener = listener;
		owner.node.sendRequest(() -> this.subscription = store.watch(afterVersion, this::deliver));
	}

	private void deliver(Reply report) {
		World world = this.owner.world;
		this.open &= this.owner.alive && world.now() >= this.owner.node.repliesDroppedUntil;
		if (this.open) {
			this.deliverAt = Math.max(this.deliverAt, world.now() + this.owner.node.latency());
			world.after(this.deliverAt - world.now(), () -> this.listener.accept(this, report));
		}
		else if (this.subscription != null) {
			this.subscription.close();
		}
	}

	void lag(long delay) {
		this.deliverAt = Math.max(this.deliverAt, this.owner.world.now() + delay);
	}

	void breakOff() {
		deliver(new Failure(Failure.Kind.FAILED, "410"));
		close();
	}

	void close() {
		this.open = false;
	}

}
