/**
 * Fixed and keyed jobs: finds them among the beans, refuses those that cannot work, and
 * reports on them. Internal: no compatibility is promised.
 */
@NullMarked
package io.leaderelection.jobs;

import org.jspecify.annotations.NullMarked;
