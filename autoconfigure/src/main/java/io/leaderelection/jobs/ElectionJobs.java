package io.leaderelection.jobs;

import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.Stream;

import io.leaderelection.JobStatus;
import io.leaderelection.JobStatus.State;
import io.leaderelection.LeaderJobs;
import io.leaderelection.election.driver.Election;
import io.leaderelection.election.support.LogText;
import io.leaderelection.jobs.driver.OrderWriter;
import io.leaderelection.jobs.driver.keyed.KeyedScheduler;
import io.leaderelection.jobs.driver.keyed.RefreshOrders;
import io.leaderelection.jobs.rules.AttemptCounts;
import io.leaderelection.jobs.rules.Fault;
import io.leaderelection.jobs.rules.JobOrders;
import io.leaderelection.jobs.rules.Orders;
import io.leaderelection.jobs.rules.Progress;
import io.leaderelection.jobs.rules.RunOrder;
import io.leaderelection.jobs.rules.keyed.KeyOrder;
import org.jspecify.annotations.Nullable;

import org.springframework.util.Assert;
import org.springframework.util.function.SingletonSupplier;

/**
 * Shows one context's jobs as the Lease has them, and writes orders to it.
 */
final class ElectionJobs implements LeaderJobs {

	private final Election election;

	private final ScheduleReport schedules;

	private final OrderWriter writer;

	/** Lazy, so that no class of keyed jobs is loaded without one. */
	private final SingletonSupplier<Function<String, CompletableFuture<Void>>> refreshes;

	private final Startup startup;

	ElectionJobs(Election election, BooleanSupplier off, ScheduleReport schedules, Startup startup) {
		this.startup = startup;
		this.election = election;
		this.schedules = schedules;
		this.writer = new OrderWriter(election, off);
		this.refreshes = SingletonSupplier.of(() -> new RefreshOrders(this.writer)::give);
	}

	@Override
	public List<JobStatus> status() {

		Orders orders = new Orders(this.election.orders());
		return this.schedules.jobs().stream().sorted().map((job) -> {
			Optional<Progress> progress = this.schedules.progress(job);
			Optional<Progress.Run> last = progress.map(Progress::last);
			Optional<Fault> fault = progress.map((known) -> known.history().fault());
			Optional<AttemptCounts> open = Stream
				.concat(progress.map(Progress::unfinished).map(Progress.Unfinished::tries).stream(),
						new JobOrders(job, this.schedules.notes(), orders).rerunTries().stream())
				.max(Comparator.comparing(AttemptCounts::running));
			AttemptCounts tries = open.orElse(AttemptCounts.NONE);
			int attempts = open.isPresent() ? tries.count() : last.map(Progress.Run::attempts).orElse(0);
			return new JobStatus(job, state(tries, orders.pause(job)), orders.pause(job),
					last.map(Progress.Run::due).orElse(null), progress.map(Progress::succeededAt).orElse(null),
					progress.map((known) -> this.schedules.isKeyed(job) ? known.next() : known.nextAttempt())
						.filter(Progress.NEVER::isAfter)
						.orElse(null),
					attempts, fault.map(Fault::text).orElse(null), fault.map(Fault::at).orElse(null),
					this.schedules.failedKeys(job));
		}).toList();
	}

	private static State state(AttemptCounts tries, boolean paused) {
		if (tries.running()) {
			return State.RUNNING;
		}
		if (paused) {
			return State.PAUSED;
		}
		return (tries.retryAt() != null) ? State.RETRYING : State.WAITING;
	}

	@Override
	public CompletableFuture<Void> pause(String job) {
		return this.writer.write(Orders.pauseKey(known(job)), "true");
	}

	@Override
	public CompletableFuture<Void> resume(String job) {
		return this.writer.write(Orders.pauseKey(known(job)), null);
	}

	@Override
	public CompletableFuture<Void> runNow(String job) {
		this.startup.waive(fixed(job));
		return this.writer.write(Orders.runKey(job), UUID.randomUUID().toString());
	}

	@Override
	public CompletableFuture<Void> rerun(String job, Instant due) {
		return give(fixed(job), null, due);
	}

	@Override
	public CompletableFuture<Void> runNow(String job, String key) {
		keyed(job);
		KeyOrder.check(Objects.requireNonNull(key, "key"));
		this.startup.waive(job);
		return this.writer.change(Orders.runKey(job),
				(orders) -> KeyOrder.append(orders, key, KeyedScheduler.progressIn(this.election.lease(), job),
						this.election.platform().wallTime().toEpochMilli()));
	}

	@Override
	public CompletableFuture<Void> rerun(String job, String key, Instant due) {
		KeyOrder.check(Objects.requireNonNull(key, "key"));
		return give(keyed(job), key, due);
	}

	@Override
	public CompletableFuture<Void> refresh(String job) {
		return this.refreshes.obtain().apply(keyed(job));
	}

	/** Refuses a job that has no keys. */
	Optional<KeyedView> viewOf(String job) {
		keyed(job);
		return this.schedules.keyedView();
	}

	private CompletableFuture<Void> give(String job, @Nullable String key, Instant due) {
		RunOrder order = RunOrder.of(UUID.randomUUID().toString(), job, key,
				RunOrder.checkedDue(Objects.requireNonNull(due, "due")));
		Assert.isTrue(!due.isAfter(this.election.platform().wallTime()),
				() -> "The due time " + due + " has not come yet");
		this.startup.waive(job);
		return this.writer.change(order.name(), (none) -> {
			Assert.state(new Orders(this.election.orders()).runs(job).size() < RunOrder.MOST_WAITING,
					() -> RunOrder.MOST_WAITING + " orders for the job '" + job
							+ "' are waiting already. Try again later");
			return order.text();
		});
	}

	private String fixed(String job) {
		Assert.isTrue(!this.schedules.isKeyed(known(job)),
				() -> "The job '" + job + "' has keys, so name the one to run");
		return job;
	}

	private String keyed(String job) {
		Assert.isTrue(this.schedules.isKeyed(known(job)), () -> "The job '" + job + "' has no keys");
		return job;
	}

	private String known(String job) {
		List<String> jobs = this.schedules.jobs();
		if (!jobs.contains(Objects.requireNonNull(job, "job"))) {
			throw noSuchJob(job, jobs);
		}
		return job;
	}

	static IllegalArgumentException noSuchJob(String job, List<String> jobs) {
		return new IllegalArgumentException("There is no job '" + LogText.of(job) + "'. The jobs are " + jobs);
	}

}
