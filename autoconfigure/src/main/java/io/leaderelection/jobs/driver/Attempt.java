package io.leaderelection.jobs.driver;

import java.time.Instant;

import org.jspecify.annotations.Nullable;

/**
 * One call of a job's code.
 *
 * @param key {@code null} for a fixed job
 * @param number counts the attempts at this run, from 1
 */
public record Attempt(@Nullable String key, Instant due, int number) {

}
