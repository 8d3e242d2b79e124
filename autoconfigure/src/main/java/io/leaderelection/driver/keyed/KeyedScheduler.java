package io.leaderelection.driver.keyed;

import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;

import io.leaderelection.driver.Election;
import io.leaderelection.driver.ElectionObserver;
import io.leaderelection.protocol.keyed.KeyRange;
import io.leaderelection.protocol.keyed.KeyedProgress;
import io.leaderelection.protocol.keyed.SweepFormat;
import io.leaderelection.protocol.lease.ElectionSettings;
import io.leaderelection.protocol.lease.LeaseRecord;
import io.leaderelection.protocol.lease.LeaseStore;
import io.leaderelection.protocol.lease.Observation;
import io.leaderelection.protocol.lease.Reply;
import io.leaderelection.protocol.lease.Request;
import io.leaderelection.protocol.shard.ShardStore;
import io.leaderelection.protocol.shard.ShardUpdate;
import io.leaderelection.scope.NamedTask;
import io.leaderelection.scope.TermWork;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * All keyed jobs of one start of an election. It stands between the election and its
 * stores, where it adds their progress to each write and reads that of others.
 * <p>
 * An owner writes its progress to its member Lease, with the very report that gives a
 * shard back. One watch brings all member Leases and the table in order, so the next
 * owner has seen that progress before it sees its grant. The leader keeps a copy of it
 * all in the election's Lease, which without shards is the only one.
 */
public final class KeyedScheduler implements ElectionObserver {

	public static final int MOST_JOBS = 16;

	/** Jobs times shards. With {@link #MOST_OPEN}, this bounds what a Lease carries. */
	public static final int MOST_SWEEPS = 2048;

	/** For all jobs and replicas together. */
	private static final int MOST_OPEN = 1600;

	/** A job that this replica lacks may be back after a rollout or a rollback. */
	private static final long KEPT_FOR = Duration.ofDays(30).toMillis();

	private static final Logger logger = LoggerFactory.getLogger(KeyedScheduler.class);

	private final Election election;

	private final Function<Consumer<Throwable>, List<SweptJob>> source;

	private volatile Map<String, KeyDispatcher> dispatchers = Map.of();

	/**
	 * Creates the scheduler for one start of the election.
	 * @param source makes the jobs, given whom to tell if a thread of theirs breaks
	 */
	public KeyedScheduler(Election election, Function<Consumer<Throwable>, List<SweptJob>> source) {
		this.election = election;
		this.source = source;
	}

	@Override
	public void started(ElectionSettings settings, Inbox inbox) {
		List<SweptJob> jobs = this.source.apply(inbox::fail);
		Map<String, KeyDispatcher> made = new LinkedHashMap<>();
		jobs.forEach((job) -> made.put(job.name(),
				new KeyDispatcher(job, MOST_OPEN / jobs.size(), this.election, inbox, settings.timings())));
		this.dispatchers = made;
	}

	@Override
	public void leaseChanged() {
		this.dispatchers.values().forEach(KeyDispatcher::review);
	}

	@Override
	public void stopped() {
		this.dispatchers.values().forEach(KeyDispatcher::rest);
	}

	/** The task that sets the jobs going in a term of the leader, if shards are off. */
	public NamedTask leadersTask() {
		return task(KeyRange.ALL);
	}

	public NamedTask shardsTask(int shard, int count) {
		return task(KeyRange.ofShard(shard, count));
	}

	/** It returns at once, so a shard costs no thread. */
	private NamedTask task(KeyRange range) {
		return new NamedTask("keyed-jobs", (term) -> {
			TermWork work = Objects.requireNonNull(TermWork.ofThisThread());
			this.dispatchers.values().forEach((dispatcher) -> dispatcher.take(range, work));
		});
	}

	/**
	 * The election's store, with the progress.
	 * @param withShards whether the leader only keeps the copy
	 */
	public LeaseStore around(LeaseStore store, boolean withShards) {
		return new LeaseStore() {

			@Override
			public void open() {
				store.open();
			}

			@Override
			public Reply execute(Request request) {
				if (!withShards) {
					return write(request, store::execute, (dispatcher, text) -> dispatcher.seen());
				}
				return see(store.execute(carriesProgress(request)
						? withProgress(request, (dispatcher, text) -> dispatcher.seen()) : request));
			}

			@Override
			public Reply order(String key, UnaryOperator<@Nullable String> change, Duration timeout) {
				return store.order(key, change, timeout);
			}

			@Override
			public Watch watch(long afterVersion, Consumer<Reply> listener) {
				return store.watch(afterVersion, (report) -> listener.accept(see(report)));
			}

		};
	}

	/** The store of shards, with the progress. */
	public ShardStore around(ShardStore store) {
		return new ShardStore() {

			@Override
			public Reply execute(int place, Request request) {
				// The leader signs the table, and the releases of the dead, with its own
				// name.
				if (request.signature().identity().equals(KeyedScheduler.this.election.identity())) {
					return store.execute(place, request);
				}
				return write(request, (filled) -> store.execute(place, filled), (dispatcher, text) -> parse(text));
			}

			@Override
			public ShardUpdate list() {
				return see(store.list());
			}

			@Override
			public LeaseStore.Watch watch(long afterVersion, Consumer<ShardUpdate> listener) {
				return store.watch(afterVersion, (update) -> listener.accept(see(update)));
			}

		};
	}

	/** Makes a request for the Lease that this replica's sweeps rest on. */
	private Reply write(Request request, Function<Request, Reply> store, Basis basis) {
		Map<KeyDispatcher, Long> versions = new LinkedHashMap<>();
		Reply reply = see(
				store.apply(!carriesProgress(request) ? request : withProgress(request, (dispatcher, text) -> {
					KeyDispatcher.Draft draft = dispatcher.draft(basis.of(dispatcher, text));
					versions.put(dispatcher, draft.version());
					return draft.progress();
				})));
		if (reply instanceof Observation) {
			versions.forEach(KeyDispatcher::stored);
			if (request.kind() == Request.Kind.ACQUIRE) {
				this.dispatchers.values().forEach(KeyDispatcher::acquired);
			}
		}
		return reply;
	}

	private static boolean carriesProgress(Request request) {
		return request.kind() == Request.Kind.RENEW || request.kind() == Request.Kind.RELEASE;
	}

	private Request withProgress(Request request, Basis progress) {
		Map<String, String> sweeps = new HashMap<>((request.base() != null) ? request.base().sweeps() : Map.of());
		try {
			sweeps.entrySet()
				.removeIf((job) -> !this.dispatchers.containsKey(job.getKey()) && isAbandoned(job.getValue()));
			this.dispatchers.forEach((job, dispatcher) -> sweeps.compute(job,
					(same, text) -> SweepFormat.text(progress.of(dispatcher, text))));
		}
		catch (RuntimeException | OutOfMemoryError ex) {
			// The Lease must be renewed all the same, and older progress loses no run.
			logger.error("The progress of keyed jobs is left out of one write", ex);
		}
		return request.withSweeps(sweeps);
	}

	private boolean isAbandoned(String text) {
		long now = this.dispatchers.values().iterator().next().now();
		return parse(text).highestVersion() < now - KEPT_FOR;
	}

	private static KeyedProgress parse(@Nullable String text) {
		return Optional.ofNullable(text).flatMap(SweepFormat::parse).orElse(KeyedProgress.NONE);
	}

	private Reply see(Reply reply) {
		if (reply instanceof Observation seen) {
			see(seen.lease());
		}
		return reply;
	}

	private ShardUpdate see(ShardUpdate update) {
		if (update instanceof ShardUpdate.Listed listed) {
			listed.leases().values().forEach(this::see);
		}
		else if (update instanceof ShardUpdate.Changed changed) {
			see(changed.observation().lease());
		}
		return update;
	}

	private void see(@Nullable LeaseRecord lease) {
		if (lease != null) {
			this.dispatchers.forEach((job, dispatcher) -> dispatcher.see(parse(lease.sweeps().get(job))));
		}
	}

	/**
	 * A job's progress as the leader has last written it, which every replica can see.
	 */
	public static KeyedProgress progressIn(@Nullable LeaseRecord lease, String job) {
		return parse((lease != null) ? lease.sweeps().get(job) : null);
	}

	@FunctionalInterface
	private interface Basis {

		/** The progress that a write starts from, given the Lease's text for that job. */
		KeyedProgress of(KeyDispatcher dispatcher, @Nullable String text);

	}

}
