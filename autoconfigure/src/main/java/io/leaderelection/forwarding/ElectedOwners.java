package io.leaderelection.forwarding;

import java.util.Objects;
import java.util.Optional;

import io.leaderelection.election.driver.Election;
import io.leaderelection.election.driver.KeyOwners;
import io.leaderelection.election.rules.LeaseRecord;
import io.leaderelection.election.rules.Signature;
import io.leaderelection.election.scope.TermWork;
import io.leaderelection.guard.KeyedWork;
import org.jspecify.annotations.Nullable;

import org.springframework.util.StringUtils;

/**
 * Reads the owners from the Leases.
 */
record ElectedOwners(Election election, KeyedWork shards, KeyOwners keys) implements Owners {

	@Override
	public Optional<Owner> of(@Nullable String key) {
		return ((key != null) ? this.keys.ownerOf(key) : leader())
			.flatMap((holder) -> this.election.addressOfHolder(holder.address(), admits(key))
				.filter((address) -> "http".equalsIgnoreCase(address.getScheme())
						|| "https".equalsIgnoreCase(address.getScheme()))
				.map((address) -> new Owner(address, StringUtils.hasText(holder.secret()) ? holder.secret() : null)));
	}

	private Optional<Signature> leader() {
		return Optional.ofNullable(this.election.lease())
			.map(LeaseRecord::holderSignature)
			.filter((holder) -> holder.identity().equals(this.election.status().leader()));
	}

	@Override
	public boolean admits(@Nullable String key) {
		TermWork work = (key != null) ? this.shards.workOf(key) : this.election.work();
		return work != null && work.isOpen();
	}

	@Override
	public boolean isLeaving() {
		return this.election.isTerminating();
	}

	@Override
	public String ownSecret() {
		return Objects.requireNonNull(this.election.settings().secret(),
				"leader-election.forwarding.enabled must have the value that it had at build time, in all contexts");
	}

}
