package io.leaderelection.consumers.adapter;

import java.util.Optional;

import io.leaderelection.election.scope.TermWork;
import org.jspecify.annotations.Nullable;
import org.quartz.JobExecutionContext;
import org.quartz.ListenerManager;
import org.quartz.Scheduler;
import org.quartz.SchedulerException;
import org.quartz.SchedulerMetaData;
import org.quartz.Trigger;
import org.quartz.Trigger.CompletedExecutionInstruction;
import org.quartz.impl.StdSchedulerFactory;
import org.quartz.listeners.JobListenerSupport;
import org.quartz.listeners.SchedulerListenerSupport;
import org.quartz.listeners.TriggerListenerSupport;

import org.springframework.scheduling.SchedulingException;
import org.springframework.scheduling.quartz.SchedulerFactoryBean;
import org.springframework.util.function.ThrowingSupplier;

/**
 * A Quartz scheduler, which is in standby while it is stopped.
 */
record QuartzAdapter(SchedulerFactoryBean factory) implements Adapter {

	private static final String NAME = "leader-election";

	private static final String CLUSTERING = "org.quartz.jobStore.isClustered=true and "
			+ "org.quartz.scheduler.instanceId=AUTO, under spring.quartz.properties.";

	@Override
	public CallsInFlight hook() {
		// It would start itself from another thread, perhaps after the term.
		this.factory.setStartupDelay(0);
		try {
			ListenerManager listeners = this.factory.getScheduler().getListenerManager();
			if (listeners.getTriggerListener(NAME) instanceof Counting ours) {
				return ours.calls;
			}
			Counting ours = new Counting();
			listeners.addJobListener(new Vetoes(ours));
			listeners.addSchedulerListener(new Errors(ours));
			listeners.addTriggerListener(ours);
			return ours.calls;
		}
		catch (SchedulerException ex) {
			throw new SchedulingException("Could not listen to the Quartz scheduler", ex);
		}
	}

	@Override
	public void stopTaking(CallsInFlight calls) {
		this.factory.stop();
	}

	@Override
	public Optional<Objection> flaw() {
		SchedulerMetaData scheduler = ThrowingSupplier.of(this.factory.getScheduler()::getMetaData).get();
		if (!scheduler.isJobStoreSupportsPersistence()) {
			return Optional.of(new Objection("Quartz's store in memory does not know what another replica has run",
					"Use @LeaderScheduled, or set spring.quartz.job-store-type=jdbc. Then set " + CLUSTERING));
		}
		if (!scheduler.isJobStoreClustered()
				|| scheduler.getSchedulerInstanceId().equals(StdSchedulerFactory.DEFAULT_INSTANCE_ID)) {
			return Optional.of(new Objection(
					"Quartz frees a dead replica's triggers only in a cluster, whose members have different ids",
					"Set " + CLUSTERING));
		}
		return Optional.empty();
	}

	private static final class Counting extends TriggerListenerSupport {

		private final CallsInFlight calls = new CallsInFlight();

		@SuppressWarnings("ThreadLocalUsage")
		private final ThreadLocal<@Nullable JobExecutionContext> running = new ThreadLocal<>();

		@Override
		public String getName() {
			return NAME;
		}

		// A scheduler that was waiting for a free worker fires once more in standby.
		@Override
		public boolean vetoJobExecution(Trigger trigger, JobExecutionContext run) {
			if (this.calls.enter()) {
				this.running.set(run);
				return false;
			}
			giveBack(run);
			return true;
		}

		@Override
		public void triggerComplete(Trigger trigger, JobExecutionContext run, CompletedExecutionInstruction next) {
			end();
		}

		/** Does nothing on a thread that is in no run. */
		void end() {
			JobExecutionContext run = this.running.get();
			this.running.remove();
			try {
				if (run != null && this.calls.isCutShort()) {
					// An interrupt would fail the write to the store.
					Optional.ofNullable(TermWork.ofThisThread()).ifPresent(TermWork::shieldThisThread);
					giveBack(run);
				}
			}
			finally {
				this.calls.leave();
			}
		}

		/** The firing is used up, so another takes its place in the store. */
		private void giveBack(JobExecutionContext run) {
			Trigger trigger = run.getTrigger();
			try {
				Scheduler scheduler = run.getScheduler();
				scheduler.standby();
				scheduler.triggerJob(trigger.getJobKey(), trigger.getJobDataMap());
			}
			catch (SchedulerException ex) {
				getLog().error("A run of the Quartz job {} outlasted the term, and is lost", trigger.getJobKey(), ex);
			}
		}

	}

	/** A run that another listener vetoes never completes. */
	private static final class Vetoes extends JobListenerSupport {

		private final Counting runs;

		Vetoes(Counting runs) {
			this.runs = runs;
		}

		@Override
		public String getName() {
			return NAME;
		}

		@Override
		public void jobExecutionVetoed(JobExecutionContext run) {
			this.runs.end();
		}

	}

	/** Nor does one whose listener throws, which the run's own thread reports here. */
	private static final class Errors extends SchedulerListenerSupport {

		private final Counting runs;

		Errors(Counting runs) {
			this.runs = runs;
		}

		@Override
		public void schedulerError(String message, @Nullable SchedulerException cause) {
			this.runs.end();
		}

	}

}
