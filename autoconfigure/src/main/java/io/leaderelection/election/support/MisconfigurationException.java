package io.leaderelection.election.support;

/**
 * Something that the application has set or declared cannot work. It has no cause, since
 * a parser's exception may quote a credential.
 */
public class MisconfigurationException extends RuntimeException {

	private static final long serialVersionUID = 1L;

	private final String problem;

	private final String remedy;

	// The message has both, since tests and beans made after startup get no failure
	// analysis.
	public MisconfigurationException(String problem, String remedy) {
		super(problem + " " + remedy);
		this.problem = problem;
		this.remedy = remedy;
	}

	public String problem() {
		return this.problem;
	}

	public String remedy() {
		return this.remedy;
	}

}
