/**
 * The properties, their checks, and the plan that follows from them. The property names
 * are promised. Internal: no compatibility is promised.
 */
@NullMarked
package io.leaderelection.election.config;

import org.jspecify.annotations.NullMarked;
