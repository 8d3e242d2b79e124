/**
 * What messages about bad settings and foreign text have in common. Internal: no
 * compatibility is promised.
 */
@NullMarked
package io.leaderelection.election.support;

import org.jspecify.annotations.NullMarked;
