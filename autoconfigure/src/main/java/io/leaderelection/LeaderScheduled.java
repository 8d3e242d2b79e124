package io.leaderelection;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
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
 * to stop. A run that throws is logged and not repeated.
 * <p>
 * Set either {@link #cron} or {@link #fixedDelay}. Every attribute takes placeholders.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ ElementType.METHOD, ElementType.ANNOTATION_TYPE })
public @interface LeaderScheduled {

	/**
	 * An expression of six fields or a macro, as for Spring's {@code @Scheduled}.
	 * {@code "-"} turns the job off.
	 */
	String cron() default "";

	/**
	 * The time zone of {@link #cron}, such as {@code Europe/Paris}. By default, the
	 * JVM's.
	 */
	String zone() default "";

	/**
	 * The time from the end of a run on any replica to the next run, such as {@code 30s}
	 * or {@code PT1H}. A bare number is milliseconds. A new job runs at once.
	 */
	String fixedDelay() default "";

	/**
	 * The name under which progress is stored and shown. By default, the bean's name, a
	 * dot and the method's name. A job with another name is a new job.
	 */
	String name() default "";

	/**
	 * How long after a {@link #cron} time a run may still be made up, such as {@code 2h}.
	 * By default there is no limit.
	 */
	String catchUpWithin() default "";

}
