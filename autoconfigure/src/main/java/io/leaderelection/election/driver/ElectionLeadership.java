package io.leaderelection.election.driver;

import java.net.URI;
import java.util.Optional;

import io.leaderelection.Leadership;
import io.leaderelection.Term;
import io.leaderelection.election.scope.TermWork;

/**
 * The application's view of an {@link Election}. It is a bean apart, so that a test can
 * replace it with a mock and leave the starter's wiring whole.
 */
public class ElectionLeadership implements Leadership {

	private final Election election;

	public ElectionLeadership(Election election) {
		this.election = election;
	}

	@Override
	public boolean isLeader() {
		// The second question lets a run note that it has been told to stop.
		return this.election.isLeader() || currentTerm().isPresent();
	}

	@Override
	public Optional<Term> currentTerm() {
		TermWork work = this.election.work();
		return (work != null) ? work.termIfOpen() : Optional.empty();
	}

	@Override
	public Optional<Term> termOfCall() {
		return this.election.termOfCall();
	}

	@Override
	public Optional<String> currentLeader() {
		return this.election.currentLeader();
	}

	@Override
	public Optional<URI> leaderAddress() {
		return this.election.leaderAddress();
	}

	@Override
	public String identity() {
		return this.election.identity();
	}

	@Override
	public void stepDown() {
		this.election.stepDown();
	}

}
