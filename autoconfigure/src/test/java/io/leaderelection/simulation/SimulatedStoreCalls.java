package io.leaderelection.simulation;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

import io.leaderelection.election.driver.StoreCalls;
import io.leaderelection.election.rules.Failure;
import io.leaderelection.election.rules.LeaseStore;

/**
 * A replica's requests and its watch, over its node's link.
 */
class SimulatedStoreCalls implements StoreCalls {

	private final Replica replica;

	private SimulatedWatch<?> watch;

	SimulatedStoreCalls(Replica replica) {
		this.replica = replica;
	}

	@Override
	public <A> void call(Supplier<A> call, Consumer<A> onAnswer, Consumer<? super Failure> onFailure) {
		if (!this.replica.alive) {
			return;
		}
		List<A> answer = new ArrayList<>();
		this.replica.call(() -> {
			answer.add(call.get());
			return null;
		}, (reply) -> {
			if (reply instanceof Failure failure) {
				onFailure.accept(failure);
			}
			else {
				arrived(null, answer.get(0));
				onAnswer.accept(answer.get(0));
			}
		});
	}

	@Override
	public <U> void replaceWatch(Function<Consumer<U>, LeaseStore.Watch> open, Consumer<U> onUpdate,
			Consumer<? super Failure> onFailure) {
		closeWatch();
		this.watch = new SimulatedWatch<>(this.replica, open, onFailure, (source, update) -> {
			arrived(source, update);
			onUpdate.accept(update);
		});
	}

	/**
	 * Is shown what arrives.
	 * @param source {@code null} for the answer to a call
	 */
	void arrived(SimulatedWatch<?> source, Object update) {
	}

	@Override
	public void closeWatch() {
		if (this.watch != null) {
			this.watch.close();
		}
	}

	SimulatedWatch<?> watch() {
		return this.watch;
	}

}
