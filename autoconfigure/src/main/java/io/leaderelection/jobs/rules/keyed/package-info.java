/**
 * The rules of keyed jobs, with no thread, clock or I/O. Times are epoch milliseconds.
 * <p>
 * Each key has a fixed position, and each shard is one range of positions. Progress is
 * kept for ranges, as {@code Span}s, so it neither grows with the keys nor depends on the
 * count of shards. Every span that was ever written stays true: to go by an old one
 * repeats runs, but loses none. The owner's {@code Sweep} is exact, and the
 * {@code Budget} makes a summary of it that is true in the same way.
 */
@NullMarked
package io.leaderelection.jobs.rules.keyed;

import org.jspecify.annotations.NullMarked;
