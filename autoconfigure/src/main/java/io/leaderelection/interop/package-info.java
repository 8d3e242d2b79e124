/**
 * Cooperation with Spring Integration and Spring Cloud Kubernetes, loaded only when they
 * are present. Internal: no compatibility is promised.
 */
@NullMarked
package io.leaderelection.interop;

import org.jspecify.annotations.NullMarked;
