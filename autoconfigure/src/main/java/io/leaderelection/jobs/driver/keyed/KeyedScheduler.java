package io.leaderelection.jobs.driver.keyed;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

import io.leaderelection.election.driver.Election;
import io.leaderelection.election.driver.NextWrite;
import io.leaderelection.election.driver.NoteSource;
import io.leaderelection.election.rules.ElectionSettings;
import io.leaderelection.election.rules.LeaseRecord;
import io.leaderelection.election.scope.NamedTask;
import io.leaderelection.election.scope.TermWork;
import io.leaderelection.jobs.rules.JobNotes;
import io.leaderelection.jobs.rules.Orders;
import io.leaderelection.jobs.rules.RunOrder;
import io.leaderelection.jobs.rules.keyed.Budget;
import io.leaderelection.jobs.rules.keyed.KeyRange;
import io.leaderelection.jobs.rules.keyed.KeyState;
import io.leaderelection.jobs.rules.keyed.KeyedProgress;
import io.leaderelection.jobs.rules.keyed.Receipt;
import io.leaderelection.jobs.rules.keyed.SweepFormat;
import org.jspecify.annotations.Nullable;

/**
 * All keyed jobs of one start of an election. It adds their progress to the annex of each
 * write, and reads that of others.
 * <p>
 * An owner writes its progress to its member Lease, with the very report that gives a
 * shard back. One watch brings all member Leases and the table in order, so the next
 * owner has seen that progress before it sees its grant. The leader keeps a copy of it
 * all in the election's Lease, which without shards is the only one.
 */
public final class KeyedScheduler implements NoteSource {

	public static final int MOST_JOBS = 16;

	/** Jobs times shards. So many spans fit in the {@link Budget}. */
	public static final int MOST_SWEEPS = 2048;

	private final Election election;

	/** Whose Lease this replica's sweeps rest on. */
	private final Role owner;

	private final int budget;

	private final Function<Consumer<Throwable>, List<SweptJob>> source;

	private volatile Map<String, KeyDispatcher> dispatchers = Map.of();

	/**
	 * Creates the scheduler for one start of the election.
	 * @param budget how many bytes of a Lease all its jobs share
	 * @param source makes the jobs, given whom to tell if a thread of theirs breaks
	 */
	public KeyedScheduler(Election election, boolean withShards, int budget,
			Function<Consumer<Throwable>, List<SweptJob>> source) {
		this.election = election;
		this.owner = withShards ? Role.MEMBER : Role.LEADER;
		this.budget = budget;
		this.source = source;
	}

	@Override
	public void started(ElectionSettings settings, Inbox inbox) {
		List<SweptJob> jobs = this.source.apply(inbox::fail);
		Map<String, KeyDispatcher> made = new LinkedHashMap<>();
		jobs.forEach((job) -> made.put(job.name(), new KeyDispatcher(job, this.election, inbox, settings.timings())));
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

	@Override
	public void addTo(NextWrite write) {
		Map<String, KeyedProgress> jobs = new HashMap<>();
		write.annex().forEach((job, text) -> {
			if (!this.dispatchers.containsKey(job)) {
				jobs.put(job, parse(text));
			}
		});
		jobs.values().removeIf(this::isAbandoned);
		this.dispatchers.forEach((job, dispatcher) -> {
			KeyedProgress progress = (write.role() == Role.LEADER) ? dispatcher.seen() : parse(write.annex().get(job));
			jobs.put(job, (write.role() == this.owner) ? dispatcher.addTo(progress, write) : progress);
		});
		Map<String, String> texts = Budget.fit(jobs, this.budget);
		write.annex().clear();
		write.annex().putAll(texts);
	}

	@Override
	public void acquired(Role role) {
		if (role == this.owner) {
			this.dispatchers.values().forEach(KeyDispatcher::acquired);
		}
	}

	@Override
	public void saw(LeaseRecord lease) {
		this.dispatchers.forEach((job, dispatcher) -> dispatcher.see(progressIn(lease, job)));
	}

	/** A job's progress, with what this replica has yet to write. */
	public KeyedProgress latest(String job) {
		KeyDispatcher dispatcher = this.dispatchers.get(job);
		return (dispatcher != null) ? dispatcher.latest() : KeyedProgress.NONE;
	}

	public KeyState stateOf(String job, String key) {
		KeyDispatcher dispatcher = this.dispatchers.get(job);
		return (dispatcher != null) ? dispatcher.stateOf(key) : KeyState.ELSEWHERE;
	}

	/** Whether a Lease shows that an order for one of these jobs has been taken. */
	public boolean isTaken(RunOrder order, LeaseRecord lease) {
		return this.dispatchers.keySet()
			.stream()
			.anyMatch((job) -> Orders.nameOf(job).equals(order.job()) && progressIn(lease, job).has(Receipt.of(order)));
	}

	private boolean isAbandoned(KeyedProgress progress) {
		long now = this.dispatchers.values().iterator().next().now();
		return progress.highestVersion() < now - JobNotes.KEPT_FOR.toMillis();
	}

	private static KeyedProgress parse(@Nullable String text) {
		return Optional.ofNullable(text).flatMap(SweepFormat::parse).orElse(KeyedProgress.NONE);
	}

	/**
	 * A job's progress as the leader has last written it, which every replica can see.
	 */
	public static KeyedProgress progressIn(@Nullable LeaseRecord lease, String job) {
		return parse((lease != null) ? lease.annex().get(job) : null);
	}

}
