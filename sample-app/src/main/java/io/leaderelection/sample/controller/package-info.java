/**
 * A Kubernetes controller, under the profile {@code controller}. It keeps a copy of each
 * labelled ConfigMap, and its webhook refuses one that has a password.
 */
@NullMarked
package io.leaderelection.sample.controller;

import org.jspecify.annotations.NullMarked;
