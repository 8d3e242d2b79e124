package io.leaderelection.election.testing;

import io.leaderelection.election.driver.Election;
import io.leaderelection.election.memory.MemoryLeasePreparer;
import io.leaderelection.election.memory.MemoryLeaseStore;

/**
 * Makes a replica start as a follower, by giving the Lease to the {@link Rival}.
 */
public final class RivalFirst implements MemoryLeasePreparer {

	public static boolean rivalLeads(Election election) {
		return Rival.IDENTITY.equals(election.status().leader());
	}

	@Override
	public void prepare(MemoryLeaseStore store) {
		new Rival(store).seize();
	}

}
