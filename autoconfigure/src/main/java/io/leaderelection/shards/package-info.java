/**
 * Spreads keys over the replicas: the wiring, the stores of the table, and the reports.
 * Internal: no compatibility is promised.
 */
@NullMarked
package io.leaderelection.shards;

import org.jspecify.annotations.NullMarked;
