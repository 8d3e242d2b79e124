package io.leaderelection.election.memory;

/**
 * A bean that gets the empty Lease of an election that is off, before each start.
 */
public interface MemoryLeasePreparer {

	void prepare(MemoryLeaseStore store);

}
