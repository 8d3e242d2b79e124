package io.leaderelection.election.rules;

import io.leaderelection.election.rules.Request.Kind;
import org.junit.jupiter.api.Test;

import static io.leaderelection.election.rules.Scenario.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

class TerminatingTests {

	@Test
	void aLeaderDrainsAndReleases() {
		Scenario replica = new Scenario().leading();
		replica.step(new Input.Terminating());
		assertThat(replica.events).containsExactly("granted", "SHUTDOWN at 0", "interrupted for DRAIN");
		replica.step(new Input.WorkStopped());
		assertThat(replica.last().kind()).isEqualTo(Kind.RELEASE);
	}

	@Test
	void aFollowerTakesOnlyALeaseThatNobodyElseWantedAndThenKeepsIt() {
		Scenario replica = new Scenario().following(15);
		replica.step(new Input.Terminating());
		replica.passTo(SECOND);
		replica.watched(replica.heldBy("", 1));
		assertThat(replica.next()).returns(Kind.ACQUIRE, Request::kind).returns(7 * SECOND, Request::sentAt);
		replica.accept();
		replica.step(new Input.Terminating());
		assertThat(replica.events).containsExactly("granted");
	}

	@Test
	void aWriteThatWasOnItsWayIsTakenBack() {
		Scenario replica = new Scenario();
		replica.reply(replica.observation(null));
		replica.step(new Input.Terminating());
		replica.accept();
		assertThat(replica.last().kind()).isEqualTo(Kind.RELEASE);
		assertThat(replica.events).isEmpty();
	}

}
