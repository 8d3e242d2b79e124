/**
 * Runs scheduled jobs as leader work, and keeps their progress in the Lease. Internal: no
 * compatibility is promised.
 */
@NullMarked
package io.leaderelection.jobs.driver;

import org.jspecify.annotations.NullMarked;
