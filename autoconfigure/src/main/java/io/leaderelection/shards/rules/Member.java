package io.leaderelection.shards.rules;

/**
 * One term on one member Lease.
 *
 * @param seat the number of that Lease
 * @param id its holder: the replica's identity, with a suffix that is new in each term
 */
public record Member(int seat, String id) {

	/** How many member Leases there can be. */
	public static final int SEATS = 100;

	static Member of(int seat, String identity, int attempt) {
		return new Member(seat, identity + "#" + attempt);
	}

	/** The identity of the replica. */
	public String identity() {
		int suffix = this.id.lastIndexOf('#');
		return (suffix >= 0) ? this.id.substring(0, suffix) : this.id;
	}

}
