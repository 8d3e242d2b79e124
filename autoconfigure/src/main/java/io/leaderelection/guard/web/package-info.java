/**
 * The answer to a request that a follower cannot serve. Internal: no compatibility is
 * promised.
 */
@NullMarked
package io.leaderelection.guard.web;

import org.jspecify.annotations.NullMarked;
