/**
 * What messaging and scheduling frameworks need beyond the {@code Lifecycle} contract.
 * Internal: no compatibility is promised.
 */
@NullMarked
package io.leaderelection.consumers.adapter;

import org.jspecify.annotations.NullMarked;
