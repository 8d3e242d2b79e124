package io.leaderelection.autoconfigure;

import io.leaderelection.runtime.ElectionObserver;

/**
 * Another lock that a leader must hold as well, and that gives the election its permits.
 */
interface SecondLock {

	ElectionObserver open(KubernetesBackend backend);

}
