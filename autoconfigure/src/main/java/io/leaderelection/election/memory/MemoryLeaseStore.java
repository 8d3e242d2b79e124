package io.leaderelection.election.memory;

import java.net.URI;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

import io.leaderelection.election.rules.ElectionSettings;
import io.leaderelection.election.rules.Failure;
import io.leaderelection.election.rules.LeaseRecord;
import io.leaderelection.election.rules.LeaseStore;
import io.leaderelection.election.rules.Observation;
import io.leaderelection.election.rules.Reply;
import io.leaderelection.election.rules.Request;
import io.leaderelection.election.rules.Signature;
import io.leaderelection.election.rules.Timings;
import org.jspecify.annotations.Nullable;

/**
 * The Lease while the election is off, or in a test cluster.
 */
public final class MemoryLeaseStore implements LeaseStore {

	/** So long that a breakpoint or a closed laptop never ends a term. */
	public static final int FOR_EVER_SECONDS = 3650 * 24 * 3600;

	private final List<Consumer<Reply>> watchers = new CopyOnWriteArrayList<>();

	private final AtomicLong versions;

	private Observation current = new Observation(0, null);

	private Map<String, String> orders = Map.of();

	private Map<String, String> annex = Map.of();

	public MemoryLeaseStore() {
		this(new AtomicLong());
	}

	/** A Lease that shares its order of versions with others. */
	public MemoryLeaseStore(AtomicLong versions) {
		this.versions = versions;
	}

	private static Timings timings(Timings configured) {
		return new Timings(FOR_EVER_SECONDS * Timings.SECOND, FOR_EVER_SECONDS * Timings.SECOND / 2,
				configured.retryPeriod(), configured.drainTimeout());
	}

	public static ElectionSettings settings(String identity, Timings configured) {
		return settings(identity, configured, Set.of(), null);
	}

	public static ElectionSettings settings(String identity, Timings configured, Set<ElectionSettings.Option> options,
			@Nullable URI address) {
		return new ElectionSettings(identity, "(election off)", "Memory", timings(configured),
				ElectionSettings.AfterLoss.REJOIN, options, address);
	}

	@Override
	public Reply execute(Request request) {
		return execute(request, FOR_EVER_SECONDS);
	}

	/** For a Lease that replicas share, and that therefore must expire. */
	public synchronized Reply execute(Request request, int durationSeconds) {
		if (request.kind() == Request.Kind.READ) {
			return this.current;
		}
		if (!Objects.equals(request.base(), this.current.lease())) {
			return new Failure(Failure.Kind.CONFLICT, "The Lease has changed");
		}
		if (request.kind() == Request.Kind.REHEARSE) {
			return this.current;
		}
		long version = this.versions.incrementAndGet();
		Signature signature = request.signature();
		Map<String, String> notes = request.notes().isEmpty() ? notes() : request.notes();
		this.annex = request.annex().isEmpty() ? this.annex : request.annex();
		Observation written = new Observation(version,
				request.kind().leavesNoHolder() ? released(notes, version) : new LeaseRecord(signature.identity(),
						durationSeconds, signature, notes, this.orders, this.annex, version, version, version));
		this.current = written;
		this.watchers.forEach((watcher) -> watcher.accept(this.current));
		return written;
	}

	@Override
	public synchronized Reply order(String key, UnaryOperator<@Nullable String> change, Duration timeout) {
		Map<String, String> changed = new HashMap<>(this.orders);
		changed.compute(key, (same, former) -> change.apply(former));
		this.orders = Map.copyOf(changed);
		long version = this.versions.incrementAndGet();
		LeaseRecord lease = this.current.lease();
		this.current = new Observation(version,
				(lease == null) ? released(Map.of(), version)
						: new LeaseRecord(lease.holder(), lease.durationSeconds(), lease.signature(), lease.notes(),
								this.orders, this.annex, version, lease.fingerprint(), version));
		this.watchers.forEach((watcher) -> watcher.accept(this.current));
		return this.current;
	}

	private LeaseRecord released(Map<String, String> notes, long version) {
		return new LeaseRecord("", LeaseRecord.RELEASED_DURATION_SECONDS, null, notes, this.orders, this.annex, version,
				version, version);
	}

	private Map<String, String> notes() {
		LeaseRecord lease = this.current.lease();
		return (lease != null) ? lease.notes() : Map.of();
	}

	@Override
	public synchronized Watch watch(long afterVersion, Consumer<Reply> listener) {
		this.watchers.add(listener);
		if (this.current.version() > afterVersion) {
			listener.accept(this.current);
		}
		return () -> this.watchers.remove(listener);
	}

	/**
	 * Forgets the holder and the watchers, but not the progress or the orders. Versions,
	 * and so fencing tokens, keep growing.
	 */
	public synchronized void reset() {
		this.watchers.clear();
		long version = this.current.version();
		this.current = new Observation(version, (notes().isEmpty() && this.orders.isEmpty() && this.annex.isEmpty())
				? null : released(notes(), version));
	}

}
