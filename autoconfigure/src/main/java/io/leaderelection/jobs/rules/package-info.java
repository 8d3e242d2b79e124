/**
 * The rules of a schedule: progress and times in, decisions out. Internal: no
 * compatibility is promised.
 */
@NullMarked
package io.leaderelection.jobs.rules;

import org.jspecify.annotations.NullMarked;
