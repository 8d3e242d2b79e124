/**
 * Access to the Lease and to pods, over fabric8's configuration, authentication and
 * transport. Records are handled as JSON trees, which keeps unknown fields and spares a
 * cold JVM the model classes. Internal: no compatibility is promised.
 */
@NullMarked
package io.leaderelection.kubernetes;

import org.jspecify.annotations.NullMarked;
