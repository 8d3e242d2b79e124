package io.leaderelection.schedule.run;

import io.leaderelection.schedule.Timetable;

/**
 * A job, ready to be run in any term.
 */
public record ScheduledJob(String name, Timetable timetable, Worker worker, JobListener listener) {
}
