package io.leaderelection.election.scope;

import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

import io.leaderelection.LeadershipGrantedEvent;
import io.leaderelection.LeadershipRevokedEvent.Reason;
import io.leaderelection.election.rules.LeaseTerm;
import io.leaderelection.election.rules.Urgency;
import io.leaderelection.interleaving.OneTerm;
import org.junit.jupiter.api.Test;

import static io.leaderelection.interleaving.Interleavings.explore;
import static io.leaderelection.interleaving.Interleavings.race;
import static io.leaderelection.interleaving.Interleavings.require;

class ScopeInterleavingTests {

	@Test
	void aHandoverWaitsForTheWorkAndForTheRevokedListener() {
		explore(() -> {
			Leader leader = new Leader();
			TermWork work = leader.grant();
			WorkPermit call = work.admit("a call", Urgency.LOSS);
			race(() -> {
				require(!leader.released, "work runs after the release");
				call.close();
			}, () -> {
				work.term().beginDrain();
				leader.scope.revoke(Reason.SHUTDOWN);
			});
			require(leader.released, "the Lease is not released");
		});
	}

	@Test
	void aStepDownEndsAdmissionBeforeTheLoopHearsOfIt() {
		explore(() -> {
			Leader leader = new Leader();
			TermWork work = leader.grant();
			race(() -> leader.scope.stepDown(0), () -> {
				boolean heard = leader.steppedDown;
				try (WorkPermit call = work.admit("a call", Urgency.LOSS)) {
					require(call == null || !heard, "work starts after a step-down");
				}
			});
		});
	}

	@Test
	void workThatADeadLoopInterruptsFindsItsTermEnded() {
		explore(() -> {
			Leader leader = new Leader();
			TermWork work = leader.grant();
			AtomicBoolean admitted = new AtomicBoolean();
			AtomicBoolean cancelled = new AtomicBoolean();
			race(leader.scope::abandon, () -> admitted.set(work.admit("a future", Urgency.LOSS, () -> {
				require(!work.term().isValid(), "work is interrupted in a valid term");
				cancelled.set(true);
			}) != null));
			require(cancelled.get() == admitted.get(), "work misses the loss");
		});
	}

	private static final class Leader implements Scope.Owner {

		private final Scope scope = new Scope(Scope.LEADER, this, this::listen, new EventQueue(() -> Runnable::run),
				OneTerm.AT_ONCE, null);

		private volatile boolean heardRevoked;

		private volatile boolean steppedDown;

		private volatile boolean released;

		TermWork grant() {
			return this.scope.grant(new LeaseTerm(1, 1, () -> 0));
		}

		private List<Runnable> listen(Object event) {
			return List.of(() -> this.heardRevoked = !(event instanceof LeadershipGrantedEvent));
		}

		@Override
		public void stepDown(Scope scope, LeaseTerm term, long backOff, String cause) {
			this.steppedDown = true;
		}

		/** A release that comes before the revoked listener does not count. */
		@Override
		public void workStopped(Scope scope) {
			this.released = this.heardRevoked;
		}

	}

}
