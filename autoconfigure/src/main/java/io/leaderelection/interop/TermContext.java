package io.leaderelection.interop;

import io.leaderelection.Leadership;
import io.leaderelection.Term;

import org.springframework.integration.leader.Context;

/**
 * A term, as Spring Integration sees it. It never speaks for a later term.
 */
record TermContext(Leadership leadership, Term term, String role) implements Context {

	@Override
	public boolean isLeader() {
		return this.term.shouldContinue();
	}

	@Override
	public void yield() {
		if (isLeader()) {
			this.leadership.stepDown();
		}
	}

	@Override
	public String getRole() {
		return this.role;
	}

}
