package io.leaderelection.jobs;

import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

import io.leaderelection.JobFailedEvent;
import io.leaderelection.JobGivenUpEvent;
import io.leaderelection.election.scope.WorkMonitor;
import io.leaderelection.election.scope.WorkMonitor.Incident;
import io.leaderelection.election.scope.WorkMonitor.Kind;
import io.leaderelection.election.support.LogText;
import io.leaderelection.jobs.driver.Attempt;
import io.leaderelection.jobs.driver.JobCode;
import io.leaderelection.jobs.driver.JobListener;
import io.leaderelection.jobs.rules.Backlog;
import io.leaderelection.jobs.rules.Retries;
import io.leaderelection.jobs.rules.RunOrder;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;
import org.slf4j.spi.LoggingEventBuilder;

import org.springframework.context.ApplicationEventPublisher;

/**
 * One job's logs, traces, counts and events. Each failed or skipped run has a line. Any
 * number of keys can fail together, so only the first few of a minute have more.
 */
final class JobMonitor implements JobListener {

	private static final Logger logger = LoggerFactory.getLogger(JobMonitor.class);

	private static final int LINES_A_MINUTE = 20;

	private final String name;

	private final WorkMonitor monitor;

	private final ApplicationEventPublisher events;

	private final LongSupplier nanoClock;

	private long minute;

	private int lines;

	private long minuteOfMerge = Long.MIN_VALUE;

	JobMonitor(String name, WorkMonitor monitor, ApplicationEventPublisher events, LongSupplier nanoClock) {
		this.name = name;
		this.monitor = monitor;
		this.events = events;
		this.nanoClock = nanoClock;
	}

	JobCode observing(JobCode code) {
		return (attempt, term) -> {
			try (WorkMonitor.Run run = this.monitor.start(Kind.SCHEDULED, this.name)) {
				try {
					code.run(attempt, term);
				}
				catch (Throwable ex) {
					run.failed(ex);
					throw ex;
				}
			}
		};
	}

	@Override
	public void begins(@Nullable Instant next, boolean discarded) {
		if (discarded) {
			logger.warn("The stored progress of job {} is unreadable or lies in the future, and starts afresh{}",
					this.name, nextDue(next));
		}
		else {
			logger.info("Job {} has no stored progress, so it counts from now{}", this.name, nextDue(next));
		}
	}

	@Override
	public void waitsForClock(Instant until) {
		logger.warn("Job {} last ran by a clock that was ahead of this one. So as not to repeat a due time,"
				+ " it waits until {}", this.name, until);
	}

	@Override
	public void paused() {
		logger.info("Job {} is paused", this.name);
	}

	@Override
	public void resumed(@Nullable Instant next) {
		logger.info("Job {} is no longer paused or off{}", this.name, nextDue(next));
	}

	@Override
	public void ordered(Instant due) {
		logger.info("Job {} has been ordered to run now, with the due time {}", this.name, due);
	}

	@Override
	public void refused(RunOrder order, String reason) {
		logger.error("Job {} refuses the order {} ({}), since {}", this.name, LogText.of(order.name()),
				LogText.of(order.text()), reason);
		count(Incident.FAILURE);
	}

	@Override
	public void merged(@Nullable String key, Instant due, Instant until) {
		((key != null) ? line(Level.WARN, key) : logger.atLevel(isFirstMergeOfAMinute() ? Level.WARN : Level.DEBUG))
			.log("Job {} runs only once{} for all its due times from {} to {}. With catchUp \"each\", each would run",
					this.name, forKey(key), due, until);
	}

	/** A job that takes longer than its period merges times at each run. */
	private synchronized boolean isFirstMergeOfAMinute() {
		long former = this.minuteOfMerge;
		this.minuteOfMerge = TimeUnit.NANOSECONDS.toMinutes(this.nanoClock.getAsLong());
		return former != this.minuteOfMerge;
	}

	@Override
	public void troubled(Throwable problem) {
		logger.error("Job {} cannot read its keys", this.name, problem);
		count(Incident.FAILURE);
	}

	// No failure is counted: it may be a user's data, which the person on call cannot
	// mend.
	@Override
	public void cannotSchedule(String problem) {
		logger.warn("Job {} runs all but some of its keys. {}", this.name, problem);
	}

	@Override
	public void doubtsEmptiness(Duration length) {
		logger.warn("Job {} had keys, and schedules() gives none. That is believed only after {} minutes", this.name,
				length.toMinutes());
	}

	@Override
	public void dropped(@Nullable String key, Instant due) {
		logger.warn("Job {} drops the run that was due at {}{}, since schedules() no longer gives its key", this.name,
				due, forKey(key));
		count(Incident.SKIP);
	}

	@Override
	public void redoes(Instant after) {
		logger.warn(
				"Job {} repeats the runs since {} of some keys, as the Lease had no room to list all that were owed",
				this.name, after);
	}

	@Override
	public void notStored() {
		logger.warn("Job {} cannot store its progress, since the Lease is full. Its next owner will repeat runs",
				this.name);
	}

	@Override
	public void catchesUp(Attempt attempt) {
		// After a takeover, that is true of every key that was waiting.
		if (attempt.key() == null) {
			logger.info("Job {} is making up {}", this.name, runOf(attempt));
		}
		count(Incident.CATCH_UP);
	}

	@Override
	public void skipped(@Nullable String key, Instant due, @Nullable Instant next) {
		logger.warn(
				"Job {} skips what was due from {}{}, which is longer ago than catchUpWithin or than its last {} due times{}",
				this.name, due, forKey(key), Backlog.MOST, nextDue(next));
		count(Incident.SKIP);
	}

	@Override
	public void timedOut(Attempt attempt, Duration timeout) {
		line(Level.WARN, attempt.key()).log(
				"Job {} is interrupted, since {} has taken {}. Its thread does nothing else until that run returns",
				this.name, runOf(attempt), timeout);
	}

	@Override
	public void failed(Attempt attempt, Throwable failure, @Nullable Instant retryAt) {
		boolean traced = attempt.key() == null || countLine() <= LINES_A_MINUTE;
		logger.atError()
			.setCause(traced ? failure : null)
			.log("Job {} failed in attempt {} at {}, which is {}{}", this.name, attempt.number(), runOf(attempt),
					(retryAt != null) ? "tried again at " + retryAt : "not repeated",
					traced ? "" : ": " + LogText.of(failure.toString()));
		count(Incident.FAILURE);
		publish(new JobFailedEvent(this.name, attempt.key(), attempt.due(), attempt.number(), failure, retryAt));
	}

	@Override
	public void cutShort(Attempt attempt, @Nullable Throwable failure) {
		// Not limited, since each thread has at most one in a handover.
		logger.atLevel((failure != null) ? Level.WARN : Level.INFO)
			.setCause(failure)
			.log("Job {} was cut short, and leaves {} to the next {}", this.name, runOf(attempt),
					(attempt.key() != null) ? "owner" : "leader");
	}

	@Override
	public void givenUp(@Nullable String key, Instant due, @Nullable Instant next) {
		logger.error(
				"Job {} gives up the run that was due at {}{}, since {} replicas in a row died or lost the Lease in it{}",
				this.name, due, forKey(key), Retries.MOST_DEATHS, nextDue(next));
		publish(new JobGivenUpEvent(this.name, key, due));
	}

	private static String runOf(Attempt attempt) {
		return "the run that was due at " + attempt.due() + forKey(attempt.key());
	}

	private static String forKey(@Nullable String key) {
		return (key != null) ? " for the key '" + LogText.of(key) + "'" : "";
	}

	private static String nextDue(@Nullable Instant next) {
		return (next != null) ? ". It is next due at " + next : "";
	}

	private void count(Incident incident) {
		this.monitor.count(incident, Kind.SCHEDULED, this.name);
	}

	private void publish(Object event) {
		try {
			this.events.publishEvent(event);
		}
		catch (Throwable ex) {
			logger.error("A listener failed on an event of job {}", this.name, ex);
		}
	}

	private LoggingEventBuilder line(Level usual, @Nullable String key) {
		return logger.atLevel((key == null || countLine() <= LINES_A_MINUTE) ? usual : Level.DEBUG);
	}

	private synchronized int countLine() {
		long now = TimeUnit.NANOSECONDS.toMinutes(this.nanoClock.getAsLong());
		this.lines = (now == this.minute) ? this.lines + 1 : 1;
		this.minute = now;
		return this.lines;
	}

}
