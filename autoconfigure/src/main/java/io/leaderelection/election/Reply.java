package io.leaderelection.election;

/**
 * The outcome of a {@link Request}.
 */
public sealed interface Reply permits Observation, Failure {

}
