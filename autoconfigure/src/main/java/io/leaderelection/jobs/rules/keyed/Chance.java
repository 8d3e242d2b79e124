package io.leaderelection.jobs.rules.keyed;

/**
 * What a free worker offers a {@link Sweep}.
 *
 * @param forRetries whether it is for retries, last chances and runs that are redone, or
 * for the others
 * @param readyBy it is for runs that could begin by this time
 * @param suspects those of all the job's sweeps
 * @param room how many more starts may be announced
 */
public record Chance(boolean forRetries, long readyBy, Suspects suspects, int room, long now) {

}
