/**
 * What the checks at startup need to know of a context's beans. Internal: no
 * compatibility is promised.
 */
@NullMarked
package io.leaderelection.beans;

import org.jspecify.annotations.NullMarked;
