package io.leaderelection.test;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

import io.leaderelection.election.memory.MemoryLeaseStore;
import io.leaderelection.election.rules.Failure;
import io.leaderelection.election.rules.LeaseStore;
import io.leaderelection.election.rules.Reply;
import io.leaderelection.election.rules.Request;
import io.leaderelection.election.rules.Signature;
import io.leaderelection.election.rules.Timings;
import io.leaderelection.shards.MemoryShardStore;
import io.leaderelection.shards.rules.ShardStore;
import io.leaderelection.shards.rules.ShardUpdate;
import org.jspecify.annotations.Nullable;

/**
 * One replica's way to the cluster's Leases, which a test can cut.
 */
final class StoreLink {

	private static final Failure UNREACHABLE = new Failure(Failure.Kind.FAILED,
			"The test has cut this replica off from the store");

	private final Store store;

	private volatile boolean cut;

	StoreLink(Store store) {
		this.store = store;
	}

	void setCut(boolean cut) {
		this.cut = cut;
	}

	boolean isUp() {
		return !this.cut && this.store.available().getAsBoolean();
	}

	LeaseStore leases(Timings timings, boolean hasShards) {
		MemoryLeaseStore leases = this.store.leases();
		return new LeaseStore() {

			@Override
			public Reply execute(Request request) {
				return isUp() ? leases.execute(hasShards ? signedWithShards(request) : request,
						timings.leaseDurationSeconds()) : UNREACHABLE;
			}

			@Override
			public Reply order(String key, UnaryOperator<@Nullable String> change, Duration timeout) {
				return isUp() ? leases.order(key, change, timeout) : UNREACHABLE;
			}

			@Override
			public Watch watch(long afterVersion, Consumer<Reply> listener) {
				return leases.watch(afterVersion, untilCut(listener, UNREACHABLE));
			}

		};
	}

	/** On Kubernetes, the stored form of the Lease says this. */
	private static Request signedWithShards(Request request) {
		Signature plain = request.signature();
		return new Request(request.kind(), request.base(), plain.withShards(plain.container()), request.sentAt(),
				request.deadline(), request.notes(), request.annex());
	}

	ShardStore shards(Timings timings) {
		MemoryShardStore shards = this.store.shards();
		ShardUpdate failed = new ShardUpdate.Failed(UNREACHABLE);
		return new ShardStore() {

			@Override
			public Reply execute(int place, Request request) {
				return isUp() ? shards.execute(place, request, timings.leaseDurationSeconds()) : UNREACHABLE;
			}

			@Override
			public ShardUpdate list() {
				return isUp() ? shards.list() : failed;
			}

			@Override
			public LeaseStore.Watch watch(long afterVersion, Consumer<ShardUpdate> listener) {
				return shards.watch(afterVersion, untilCut(listener, failed));
			}

		};
	}

	/** A watch ends at the first change that it cannot report, so none is passed over. */
	private <T> Consumer<T> untilCut(Consumer<T> listener, T failure) {
		AtomicBoolean ended = new AtomicBoolean();
		return (change) -> {
			if (!ended.get()) {
				ended.set(!isUp());
				listener.accept(ended.get() ? failure : change);
			}
		};
	}

	/**
	 * What all replicas share.
	 */
	record Store(MemoryLeaseStore leases, MemoryShardStore shards, BooleanSupplier available) {
	}

}
