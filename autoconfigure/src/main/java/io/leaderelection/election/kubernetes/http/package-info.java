/**
 * HTTP requests and watches to the API server. Internal: no compatibility is promised.
 */
@NullMarked
package io.leaderelection.election.kubernetes.http;

import org.jspecify.annotations.NullMarked;
