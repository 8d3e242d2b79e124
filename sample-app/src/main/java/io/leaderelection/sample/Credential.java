package io.leaderelection.sample;

/**
 * A password, and the leader that made it.
 */
record Credential(String password, String rotatedBy, long fencingToken) {

	@Override
	public String toString() {
		return "Credential of " + this.rotatedBy;
	}

}
