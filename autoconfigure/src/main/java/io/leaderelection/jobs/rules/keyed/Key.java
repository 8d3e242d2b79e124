package io.leaderelection.jobs.rules.keyed;

import org.jspecify.annotations.Nullable;

/**
 * One of the application's keys.
 *
 * @param rules {@code null} if its schedule cannot be used
 */
public record Key(long position, String text, @Nullable KeyRules rules) {

}
