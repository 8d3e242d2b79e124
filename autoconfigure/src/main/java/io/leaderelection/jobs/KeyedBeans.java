package io.leaderelection.jobs;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.function.Supplier;

import io.leaderelection.KeyedJob;
import io.leaderelection.election.concurrent.Platform;
import io.leaderelection.election.concurrent.WallTimer;
import io.leaderelection.election.context.ElectionStart;
import io.leaderelection.election.driver.Election;
import io.leaderelection.election.support.MisconfigurationException;
import io.leaderelection.jobs.driver.JobRunner;
import io.leaderelection.jobs.driver.OrderSweeper;
import io.leaderelection.jobs.driver.OrderWriter;
import io.leaderelection.jobs.driver.ThreadWorkers;
import io.leaderelection.jobs.driver.keyed.KeyedScheduler;
import io.leaderelection.jobs.driver.keyed.SweptJob;
import io.leaderelection.jobs.rules.JobNotes;
import io.leaderelection.jobs.rules.keyed.Budget;
import io.leaderelection.jobs.rules.keyed.Key;

import org.springframework.context.ApplicationContext;

/**
 * Turns the {@link KeyedJob} beans of an election's contexts into its keyed jobs. An
 * application with none never loads this class.
 */
final class KeyedBeans {

	private static final int MOST_WORKERS = 256;

	private static final Duration LONGEST_REFRESH = Duration.ofDays(365);

	private KeyedBeans() {
	}

	/** Checks the jobs, and sets them up for one start of the election. */
	static void addTo(ElectionStart start) {
		List<ApplicationContext> contexts = start.contexts();
		Election election = start.election();
		int shards = start.plan().shards();
		boolean storesMessages = start.plan().properties().storeErrorMessages();
		Set<String> names = new HashSet<>();
		contexts.forEach((context) -> names.addAll(BeanJobs.beans(context).methodNames()));
		List<Bean> beans = new ArrayList<>();
		contexts.forEach((context) -> BeanJobs.beans(context)
			.keyed()
			.forEach((name, job) -> beans.add(new Bean(name, job, context))));
		for (Bean bean : beans) {
			bean.require(names.add(bean.name()), "another job has that name", "Give each job a name of its own.");
			bean.require(bean.name().length() <= JobNotes.LONGEST_NAME,
					"its name is longer than " + JobNotes.LONGEST_NAME + " characters", "Rename the bean.");
			bean.require(
					beans.size() <= KeyedScheduler.MOST_JOBS && beans.size() * shards <= KeyedScheduler.MOST_SWEEPS,
					"an election has room for " + KeyedScheduler.MOST_JOBS + " keyed jobs, and for "
							+ KeyedScheduler.MOST_SWEEPS + " jobs times shards, but this one has " + beans.size()
							+ " jobs and " + shards + " shards",
					"Let one job do the work of several, or use fewer shards.");
			KeyedJob job = bean.job().get();
			bean.require(job.concurrency() >= 1 && job.concurrency() <= MOST_WORKERS,
					"its concurrency() is " + job.concurrency(), "Return 1 to " + MOST_WORKERS + ".");
			Duration refresh = job.refreshEvery();
			bean.require(
					refresh != null && refresh.compareTo(Duration.ZERO) > 0 && refresh.compareTo(LONGEST_REFRESH) <= 0,
					"its refreshEvery() is " + refresh, "Return a positive duration of up to a year.");
		}
		KeyedScheduler keyed = new KeyedScheduler(election, shards > 0, Budget.BYTES,
				(onBreakdown) -> beans.stream()
					.map((bean) -> bean.setUp(election.platform(), storesMessages, onBreakdown))
					.toList());
		contexts.forEach((context) -> context.getBean(ScheduleReport.class).sweptBy(new KeyedView(election, keyed)));
		start.addObserver(keyed);
		start.addObserver(
				new OrderSweeper(election, new OrderWriter(election, () -> !start.plan().isEnabled()), keyed::isTaken));
		if (shards > 0) {
			start.addShardTasks((shard, count) -> List.of(keyed.shardsTask(shard, count)));
		}
		else {
			start.addTask(keyed.leadersTask());
		}
	}

	/** The bean is looked up at each use, so that a refreshed one is called. */
	private record Bean(String name, Supplier<KeyedJob> job, ApplicationContext context) {

		void require(boolean sound, String reason, String remedy) {
			if (!sound) {
				throw new MisconfigurationException(
						"The KeyedJob '" + this.name + "' cannot be run, because " + reason + ".", remedy);
			}
		}

		SweptJob setUp(Platform platform, boolean storesMessages, Consumer<Throwable> onBreakdown) {
			int concurrency = this.job.get().concurrency();
			JobRunner runner = BeanJobs.runner(this.name,
					(attempt, term) -> this.job.get().run(Objects.requireNonNull(attempt.key()), attempt.due(), term),
					this.context, platform, storesMessages,
					(code) -> ThreadWorkers.pooled(concurrency, this.name, code, platform, onBreakdown));
			return new SweptJob(runner, concurrency, this.job.get().refreshEvery(),
					new BeanKeys(this.job, new KeyTable(), platform.wallTimer("keys-" + this.name, onBreakdown),
							BeanJobs.startup(this.context).executorFor(this.name)));
		}

	}

	private record BeanKeys(Supplier<KeyedJob> job, KeyTable table, WallTimer reader,
			Executor afterStartup) implements SweptJob.KeySource {

		@Override
		public void afterOnReader(Duration delay, Runnable action) {
			this.afterStartup.execute(() -> this.reader.after(delay, action));
		}

		@Override
		public void rest() {
			this.reader.clear();
		}

		@Override
		public List<Key> read(LongPredicate wanted, Consumer<Throwable> problems) {
			return this.table.read(this.job.get().schedules(), wanted, problems);
		}

	}

}
