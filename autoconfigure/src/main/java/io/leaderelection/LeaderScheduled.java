package io.leaderelection;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Repeatable;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Runs a bean's method on the leader, on a schedule that outlives that leader. Progress
 * is kept in the Lease, so a run that falls in a failover is made up by the successor.
 * <p>
 * The method may take the run's due time as an {@link java.time.Instant}, and the
 * {@link Term}. It is called through the bean's proxy, on a thread of its own, and never
 * overlaps itself. A handover waits for it, and a loss interrupts it.
 * <p>
 * A run that was cut short is run again with the same due time, so make it safe to
 * repeat. That includes one that returns after {@link Term#shouldContinue()} has told it
 * to stop. A run that throws is tried again only with {@link #retries}. One in which
 * three leaders in a row have died or lost the Lease is given up.
 * <p>
 * Set one of {@link #cron}, {@link #fixedDelay} and {@link #fixedRate}; {@code "-"} there
 * turns the job off. No job runs before the application's runners have returned, or five
 * minutes have passed. Every attribute takes placeholders, which are read once, at
 * startup. Several annotations on a method are several jobs, which take turns on one
 * thread.
 * <p>
 * Startup stops for a method whose work would outlast its call, as with {@code @Async} or
 * a result that is a future, a publisher or {@code Object}. It also stops for one that is
 * {@code @Scheduled} too or that the bean's proxy cannot pass on, and for a bean that is
 * a prototype, belongs to a request or is in a context with no election.
 *
 * @see LeaderJobs
 * @see JobFailedEvent
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ ElementType.METHOD, ElementType.ANNOTATION_TYPE })
@Repeatable(LeaderScheduled.List.class)
public @interface LeaderScheduled {

	/**
	 * An expression of six fields or a macro, as for Spring's {@code @Scheduled}.
	 */
	String cron() default "";

	/**
	 * The time zone of {@link #cron}, such as {@code Europe/Paris}. By default, the
	 * JVM's.
	 */
	String zone() default "";

	/**
	 * The time from the end of a run on any replica to the next run, such as {@code 30s}
	 * or {@code PT1H}. A bare number is milliseconds.
	 */
	String fixedDelay() default "";

	/**
	 * The time from one due time to the next, on any replica.
	 */
	String fixedRate() default "";

	/**
	 * How long a job with {@link #fixedDelay} or {@link #fixedRate} waits for its first
	 * run ever, from when a leader first sees it. A restart does not wait again. By
	 * default a new job runs at once.
	 */
	String initialDelay() default "";

	/**
	 * The name under which progress is stored and shown. By default, the bean's name, a
	 * dot and the method's name, followed by {@code .2} for its second schedule, and so
	 * on. A job with another name is a new job.
	 */
	String name() default "";

	/**
	 * What becomes of several due times that were missed. With {@code "once"} they become
	 * one run, which gets the oldest. With {@code "each"} every one of the last 1,000
	 * runs, oldest first, and so do those that passed while the job was paused or off.
	 * That needs {@link #cron} or {@link #fixedRate}.
	 */
	String catchUp() default "once";

	/**
	 * How long after a {@link #cron} time a run may still be made up, such as {@code 2h}.
	 * By default there is no limit.
	 */
	String catchUpWithin() default "";

	/**
	 * How many more attempts a run gets if it throws or times out, counted over all
	 * replicas. Each has the same due time. By default, none.
	 */
	String retries() default "";

	/**
	 * The wait before the first retry, which then doubles, up to an hour. By default,
	 * {@code 10s}.
	 */
	String retryDelay() default "";

	/**
	 * How long an attempt may take. Then it is interrupted, its
	 * {@link Term#shouldContinue()} is false, and it has failed however it ends. No retry
	 * starts before it has ended. By default there is no limit.
	 */
	String timeout() default "";

	/**
	 * Holds several schedules. The compiler writes it for you.
	 */
	@Documented
	@Retention(RetentionPolicy.RUNTIME)
	@Target({ ElementType.METHOD, ElementType.ANNOTATION_TYPE })
	@interface List {

		LeaderScheduled[] value();

	}

}
