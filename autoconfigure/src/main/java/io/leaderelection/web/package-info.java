/**
 * The answer to a request that a follower cannot serve. Internal: no compatibility is
 * promised.
 */
@NullMarked
package io.leaderelection.web;

import org.jspecify.annotations.NullMarked;
