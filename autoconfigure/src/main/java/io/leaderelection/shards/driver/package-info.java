/**
 * Carries out the rules for shards on the election's loop, and shows the result to the
 * application.
 */
@NullMarked
package io.leaderelection.shards.driver;

import org.jspecify.annotations.NullMarked;
