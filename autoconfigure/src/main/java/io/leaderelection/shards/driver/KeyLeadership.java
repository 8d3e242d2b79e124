package io.leaderelection.shards.driver;

import java.net.URI;
import java.util.Optional;

import io.leaderelection.Leadership;
import io.leaderelection.Term;
import io.leaderelection.election.rules.Signature;
import io.leaderelection.election.scope.TermWork;
import io.leaderelection.shards.rules.KeyHash;
import io.leaderelection.shards.rules.Member;
import io.leaderelection.shards.rules.ShardStatus;

/**
 * The application's view of whichever shard a key is in at the moment.
 */
record KeyLeadership(Sharding shards, String key) implements Leadership {

	@Override
	public boolean isLeader() {
		TermWork work = this.shards.workOf(this.key);
		return work != null && (work.isOpen() || work.termIfOpen().isPresent());
	}

	@Override
	public Optional<Term> currentTerm() {
		TermWork work = this.shards.workOf(this.key);
		return (work != null) ? work.termIfOpen() : Optional.empty();
	}

	@Override
	public Optional<Term> termOfCall() {
		TermWork work = this.shards.workOf(this.key);
		return (work != null) ? work.termOfThisThread() : Optional.empty();
	}

	@Override
	public Optional<String> currentLeader() {
		return owner(this.shards.status()).map(Member::identity);
	}

	@Override
	public Optional<URI> leaderAddress() {
		return this.shards.election()
			.addressOfHolder(this.shards.signatureOfOwner(this.key).map(Signature::address).orElse(null), isLeader());
	}

	private Optional<Member> owner(ShardStatus status) {
		return status.ownerOf(KeyHash.shardOf(this.key, status.count()));
	}

	@Override
	public String identity() {
		return this.shards.election().identity();
	}

	@Override
	public void stepDown() {
		this.shards.stepDown(this.key);
	}

}
