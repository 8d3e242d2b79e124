/**
 * A small service: every replica answers requests, and only the leader rotates a
 * credential.
 */
@NullMarked
package io.leaderelection.sample;

import org.jspecify.annotations.NullMarked;
