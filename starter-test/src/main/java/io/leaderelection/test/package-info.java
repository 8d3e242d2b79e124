/**
 * Support for an application's tests.
 */
@NullMarked
package io.leaderelection.test;

import org.jspecify.annotations.NullMarked;
