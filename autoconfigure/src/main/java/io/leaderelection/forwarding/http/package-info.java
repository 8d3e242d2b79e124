/**
 * The HTTP/1.1 client between replicas. The JDK's cannot send every target and header,
 * and cannot keep two requests on one connection. Internal: no compatibility is promised.
 */
@NullMarked
package io.leaderelection.forwarding.http;

import org.jspecify.annotations.NullMarked;
