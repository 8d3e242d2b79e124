package io.leaderelection.spring.context;

import io.leaderelection.concurrent.Platform;
import io.leaderelection.protocol.lease.LeaseStore;
import io.leaderelection.protocol.lease.Timings;

/**
 * Takes the place of Kubernetes and of the JVM, for one of several replicas in a test.
 */
public interface TestBackend {

	String BEAN_NAME = "leaderElectionTestBackend";

	Platform platform();

	LeaseStore leaseStore(Timings timings, boolean hasShards);

	}
