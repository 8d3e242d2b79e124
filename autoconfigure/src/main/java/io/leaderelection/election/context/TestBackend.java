package io.leaderelection.election.context;

import io.leaderelection.election.concurrent.Platform;
import io.leaderelection.election.rules.LeaseStore;
import io.leaderelection.election.rules.Timings;

/**
 * Takes the place of Kubernetes and of the JVM, for one of several replicas in a test.
 */
public interface TestBackend {

	String BEAN_NAME = "leaderElectionTestBackend";

	Platform platform();

	LeaseStore leaseStore(Timings timings, boolean hasShards);

}
