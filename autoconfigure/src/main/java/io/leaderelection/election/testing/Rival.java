package io.leaderelection.election.testing;

import java.util.function.Predicate;

import io.leaderelection.election.memory.MemoryLeaseStore;
import io.leaderelection.election.rules.Failure;
import io.leaderelection.election.rules.LeaseRecord;
import io.leaderelection.election.rules.LeaseStore;
import io.leaderelection.election.rules.Observation;
import io.leaderelection.election.rules.Reply;
import io.leaderelection.election.rules.Request;
import io.leaderelection.election.rules.Signature;
import org.jspecify.annotations.Nullable;

/**
 * An imaginary replica, which competes for a Lease in memory.
 */
final class Rival {

	static final String IDENTITY = "another-replica";

	private final MemoryLeaseStore store;

	private LeaseStore.@Nullable Watch queuing;

	Rival(MemoryLeaseStore store) {
		this.store = store;
	}

	/** Takes the Lease as soon as it is free. */
	synchronized void queue() {
		stopQueuing();
		Runnable takeIfFree = () -> write(Request.Kind.ACQUIRE, String::isEmpty);
		this.queuing = this.store.watch(read().version(), (change) -> takeIfFree.run());
		takeIfFree.run();
	}

	void seize() {
		write(Request.Kind.ACQUIRE, (holder) -> !holder.equals(IDENTITY));
	}

	synchronized void leave() {
		stopQueuing();
		write(Request.Kind.RELEASE, IDENTITY::equals);
	}

	private void stopQueuing() {
		if (this.queuing != null) {
			this.queuing.close();
			this.queuing = null;
		}
	}

	private void write(Request.Kind kind, Predicate<String> ifHolder) {
		LeaseRecord lease;
		do {
			lease = read().lease();
		}
		while (ifHolder.test((lease != null) ? lease.holder() : "") && execute(kind, lease) instanceof Failure);
	}

	private Observation read() {
		return (Observation) execute(Request.Kind.READ, null);
	}

	private Reply execute(Request.Kind kind, @Nullable LeaseRecord base) {
		return this.store.execute(new Request(kind, base, new Signature(IDENTITY, 1, null), 0, 0));
	}

}
