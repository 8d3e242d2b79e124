/**
 * Wiring, properties and failure analyzers. The property names are promised; these types
 * are internal.
 */
@NullMarked
package io.leaderelection.autoconfigure;

import org.jspecify.annotations.NullMarked;
