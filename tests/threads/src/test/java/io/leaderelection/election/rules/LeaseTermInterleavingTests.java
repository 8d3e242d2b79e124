package io.leaderelection.election.rules;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

import org.junit.jupiter.api.Test;

import static io.leaderelection.interleaving.Interleavings.explore;
import static io.leaderelection.interleaving.Interleavings.race;
import static io.leaderelection.interleaving.Interleavings.require;

class LeaseTermInterleavingTests {

	@Test
	void aRenewalRevivesNoTermThatWasSeenToExpire() {
		explore(() -> {
			AtomicLong clock = new AtomicLong();
			LeaseTerm term = new LeaseTerm(1, 10, clock::get);
			LeaseTerm shard = term.part(2);
			AtomicBoolean seenValid = new AtomicBoolean();
			AtomicBoolean extended = new AtomicBoolean();
			race(() -> extended.set(term.extend(20)), () -> {
				clock.set(10);
				seenValid.set(shard.isValid());
			});
			require(seenValid.get() == term.isValid(), "an expired term is revived");
			require(extended.get() == term.isValid(), "the elector is misled about its renewal");
		});
	}

	@Test
	void norOneThatWasEnded() {
		explore(() -> {
			LeaseTerm term = new LeaseTerm(1, 10, () -> 0);
			race(() -> term.extend(20), term::end);
			require(!term.isValid(), "an ended term is revived");
		});
	}

}
