/**
 * Runs keyed jobs as the work of shards or of the leader, and lets their progress ride on
 * the writes that those make anyway. Internal: no compatibility is promised.
 */
@NullMarked
package io.leaderelection.jobs.driver.keyed;

import org.jspecify.annotations.NullMarked;
