/**
 * Health, metrics, the endpoint and the info entry. Their names are promised; these types
 * are internal.
 */
@NullMarked
package io.leaderelection.election.actuate;

import org.jspecify.annotations.NullMarked;
