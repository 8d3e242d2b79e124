package io.leaderelection.jobs;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;

import io.leaderelection.election.concurrent.Platform;
import io.leaderelection.election.concurrent.WallTimer;
import io.leaderelection.election.context.ElectionStart;
import io.leaderelection.election.driver.Election;
import io.leaderelection.election.scope.WorkMonitor;
import io.leaderelection.jobs.driver.FixedJob;
import io.leaderelection.jobs.driver.FixedScheduler;
import io.leaderelection.jobs.driver.JobCode;
import io.leaderelection.jobs.driver.JobRunner;
import io.leaderelection.jobs.driver.OrderSweeper;
import io.leaderelection.jobs.driver.OrderWriter;
import io.leaderelection.jobs.driver.ThreadWorkers;
import io.leaderelection.jobs.driver.Workers;

import org.springframework.context.ApplicationContext;
import org.springframework.core.task.TaskDecorator;

/**
 * Turns the scheduled methods and keyed beans of an election's contexts into its jobs.
 */
final class BeanJobs {

	private BeanJobs() {
	}

	/** Checks the jobs, and sets them up for one start of the election. */
	static void addTo(ElectionStart start) {
		List<ApplicationContext> contexts = start.contexts();
		Election election = start.election();
		boolean storesMessages = start.plan().properties().storeErrorMessages();
		List<ScheduledMethod> methods = contexts.stream()
			.flatMap((context) -> beans(context).methods().stream())
			.toList();
		Set<String> turnedOff = contexts.stream()
			.flatMap((context) -> beans(context).turnedOff().stream())
			.collect(Collectors.toSet());
		Set<String> keyed = contexts.stream()
			.flatMap((context) -> beans(context).keyed().keySet().stream())
			.collect(Collectors.toSet());
		if (methods.isEmpty() && turnedOff.isEmpty() && keyed.isEmpty()) {
			return;
		}
		ScheduledMethod.checkTogether(methods);
		contexts.forEach((context) -> startup(context).begin(election.platform()));
		FixedScheduler fixed = new FixedScheduler(election, turnedOff, keyed,
				(onBreakdown) -> contexts.stream()
					.flatMap((context) -> jobs(context, election, storesMessages, onBreakdown).stream())
					.toList());
		contexts.forEach((context) -> context.getBean(ScheduleReport.class).scheduledBy(fixed));
		start.addObserver(fixed);
		start.addObserver(new OrderSweeper(election, new OrderWriter(election, () -> !start.plan().isEnabled()),
				fixed::mayRemove));
		if (!keyed.isEmpty()) {
			KeyedBeans.addTo(start);
		}
	}

	static ScheduledBeans beans(ApplicationContext context) {
		return context.getBean(ScheduledBeans.class);
	}

	static Startup startup(ApplicationContext context) {
		return context.getBean(Startup.class);
	}

	private static List<FixedJob> jobs(ApplicationContext context, Election election, boolean storesMessages,
			Consumer<Throwable> onBreakdown) {
		List<FixedJob> jobs = new ArrayList<>();
		// The schedules of one method share a thread, so that it never overlaps itself.
		Map<BeanMethod, WallTimer> threads = new HashMap<>();
		Platform platform = election.platform();
		for (ScheduledMethod method : beans(context).methods()) {
			WallTimer thread = threads.computeIfAbsent(method.code(),
					(first) -> platform.wallTimer("job-" + method.name(), onBreakdown));
			jobs.add(new FixedJob(
					runner(method.name(), method.code(), context, platform, storesMessages,
							(code) -> ThreadWorkers.on(thread, method.name(), code, platform)),
					method.rules(), method.timeout(), startup(context).executorFor(method.name()),
					method.code()::wasLeftOut));
		}
		return jobs;
	}

	static JobRunner runner(String name, JobCode code, ApplicationContext context, Platform platform,
			boolean storesMessages, Function<JobCode, Workers> workers) {
		JobMonitor monitor = new JobMonitor(name, context.getBean(WorkMonitor.class), context, platform::now);
		return new JobRunner(name, storesMessages, workers.apply(new Decorated(monitor.observing(code),
				context.getBeanProvider(TaskDecorator.class).orderedStream().toList())), monitor);
	}

}
