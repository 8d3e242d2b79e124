package io.leaderelection.simulation;

import java.util.concurrent.Executor;

import io.leaderelection.Term;
import io.leaderelection.election.rules.Observation;

/**
 * A foreign elector with client-go's rules: it polls, takes a vacant Lease or one with
 * its own name at once, and keeps annotations. It is credited with stopping on time.
 */
final class ClientGoReplica extends Replica {

	private ApiServer.Spec observed;

	private long observedAt;

	private ForeignTerm term;

	private long round;

	private boolean leaving;

	ClientGoReplica(Simulation simulation, Node node, String identity) {
		super(simulation, node, identity);
	}

	@Override
	void start() {
		if (!this.alive) {
			return;
		}
		long current = ++this.round;
		long period = this.node.timings.retryPeriod();
		this.world.after(this.world.between(period, period * ((this.term != null) ? 10 : 22) / 10), this::start);
		if (this.world.now() >= this.pausedUntil) {
			call(this.simulation.server::read, (reply) -> {
				if (this.alive && current == this.round && reply instanceof Observation seen) {
					consider(ApiServer.Stored.of(seen.lease()));
				}
			});
		}
	}

	private void consider(ApiServer.Stored lease) {
		if (lease != null && !lease.spec().equals(this.observed)) {
			this.observed = lease.spec();
			this.observedAt = clock();
		}
		String holder = (lease != null) ? lease.spec().holder() : "";
		boolean own = holder.equals(this.identity);
		if (this.term != null && !(this.term.isValid() && (own || holder.isEmpty()))) {
			this.term.validUntil = 0;
			this.term = null;
		}
		if (this.leaving) {
			leave(own ? lease : null);
		}
		else if (own || holder.isEmpty() || clock() >= this.observedAt + lease.spec().duration() * World.SECOND) {
			write(lease);
		}
	}

	private void write(ApiServer.Stored base) {
		long validUntil = clock() + this.node.timings.renewDeadline();
		long current = this.round;
		ApiServer.Spec spec = claim(this.identity);
		call(() -> this.simulation.server.write(this, ApiServer.Knowledge.NONE, base, spec,
				(base != null) ? base.signature() : null), (reply) -> {
					if (this.alive && current == this.round && reply instanceof Observation written
							&& clock() < validUntil) {
						if (this.term != null && this.term.isValid()) {
							this.term.validUntil = validUntil;
						}
						else {
							this.term = new ForeignTerm(written.version(), validUntil);
							this.simulation.referee.granted(this, this.term);
						}
					}
				});
	}

	private void leave(ApiServer.Stored own) {
		this.simulation.kill(this);
		if (own != null) {
			ApiServer.Spec spec = release();
			this.node.sendRequest(
					() -> this.simulation.server.write(this, ApiServer.Knowledge.NONE, own, spec, own.signature()));
		}
	}

	@Override
	void stepDown() {
		shutDown();
	}

	@Override
	void shutDown() {
		this.leaving = true;
	}

	private final class ForeignTerm implements Term {

		private final long token;

		private long validUntil;

		ForeignTerm(long token, long validUntil) {
			this.token = token;
			this.validUntil = validUntil;
		}

		@Override
		public long fencingToken() {
			return this.token;
		}

		@Override
		public boolean isValid() {
			return clock() < this.validUntil;
		}

		@Override
		public boolean shouldContinue() {
			return isValid();
		}

		@Override
		public Executor executor(Executor threads) {
			throw new UnsupportedOperationException();
		}

	}

}
