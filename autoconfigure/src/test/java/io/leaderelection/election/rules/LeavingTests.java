package io.leaderelection.election.rules;

import io.leaderelection.election.rules.Request.Kind;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * A replica that has handed over, while its web server still forwards.
 */
class LeavingTests {

	@Test
	void itLearnsOfItsSuccessorButNeverStandsAgain() {
		Scenario replica = new Scenario().leading();
		replica.step(new Input.Leave());
		replica.step(new Input.WorkStopped());
		assertThat(replica.last().kind()).isEqualTo(Kind.RELEASE);
		replica.accept();
		replica.watched(replica.heldBy("successor", 15));
		assertThat(replica.status().leader()).isEqualTo("successor");
		replica.requests.clear();
		replica.passTo(60 * Scenario.SECOND);
		assertThat(replica.status().leader()).isNull();
		assertThat(replica.requests).isNotEmpty().allMatch((request) -> request.kind() == Kind.READ);
		replica.reply(replica.observation(null));
		replica.passTo(120 * Scenario.SECOND);
		assertThat(replica.requests).allMatch((request) -> request.kind() == Kind.READ);
		replica.step(new Input.ShutDown());
		assertThat(replica.status().state()).isInstanceOf(State.Stopped.class);
	}

}
