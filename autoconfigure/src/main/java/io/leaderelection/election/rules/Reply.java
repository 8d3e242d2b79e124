package io.leaderelection.election.rules;

/**
 * The outcome of a {@link Request}.
 */
public sealed interface Reply permits Observation, Failure {

}
