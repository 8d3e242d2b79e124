package io.leaderelection.runtime;

import java.time.Duration;
import java.util.Objects;
import java.util.function.Consumer;

import org.jspecify.annotations.Nullable;

import io.leaderelection.election.Failure;
import io.leaderelection.election.LeaseRecord;
import io.leaderelection.election.LeaseStore;
import io.leaderelection.election.Observation;
import io.leaderelection.election.Reply;
import io.leaderelection.election.Request;
import io.leaderelection.election.Signature;
import io.leaderelection.election.Timings;

/**
 * The Lease while the election is off: in memory, with an imaginary rival for tests.
 */
public final class SoloLeaseStore implements LeaseStore {

	/** So long that a breakpoint or a closed laptop never ends a term. */
	private static final Duration LEASE_DURATION = Duration.ofDays(3650);

	static final String RIVAL = "another-replica";

	private Observation current = new Observation(0, null);

	private Consumer<Reply> watcher = (report) -> {
	};

	private boolean rivalWaits;

	public static Timings timings(Timings configured) {
		return new Timings(LEASE_DURATION.toNanos(), LEASE_DURATION.toNanos() / 2, configured.retryPeriod(),
				configured.drainTimeout());
	}

	@Override
	public synchronized Reply execute(Request request) {
		if (request.kind() == Request.Kind.READ || request.kind() == Request.Kind.REHEARSE) {
			return this.current;
		}
		if (!Objects.equals(request.base(), this.current.lease())) {
			return new Failure(Failure.Kind.CONFLICT, "The Lease has changed");
		}
		if (request.kind() == Request.Kind.RELEASE) {
			return write(this.rivalWaits ? RIVAL : "", null);
		}
		return write(request.signature().identity(), request.signature());
	}

	@Override
	public synchronized Watch watch(long afterVersion, Consumer<Reply> listener) {
		this.watcher = listener;
		listener.accept(this.current);
		return () -> {
		};
	}

	synchronized void rivalQueues() {
		this.rivalWaits = true;
		LeaseRecord lease = this.current.lease();
		if (lease == null || lease.holder().isEmpty()) {
			rivalSeizes();
		}
	}

	synchronized void rivalSeizes() {
		write(RIVAL, null);
	}

	synchronized void rivalLeaves() {
		this.rivalWaits = false;
		LeaseRecord lease = this.current.lease();
		if (lease != null && lease.holder().equals(RIVAL)) {
			write("", null);
		}
	}

	private Observation write(String holder, @Nullable Signature signature) {
		long version = this.current.version() + 1;
		int seconds = holder.isEmpty() ? LeaseRecord.RELEASED_DURATION_SECONDS : (int) LEASE_DURATION.toSeconds();
		this.current = new Observation(version, new LeaseRecord(holder, seconds, signature, version, version));
		this.watcher.accept(this.current);
		return this.current;
	}

}
