package io.leaderelection.election;

import java.time.Instant;

import org.junit.jupiter.api.Test;

import io.leaderelection.election.ElectionSettings.AfterLoss;
import io.leaderelection.election.ElectionSettings.Option;
import io.leaderelection.election.Request.Kind;

import static io.leaderelection.election.Timings.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

class CandidacyTests {

	private static final ContainerRef CONTAINER = new ContainerRef("ns", "pod", "uid", "id", Instant.EPOCH);

	private static Scenario facingAFreeLease(Option option) {
		Scenario replica = new Scenario(AfterLoss.EXIT, option);
		replica.reply(replica.observation(null));
		replica.reply(replica.observation(null));
		replica.passTo(SECOND);
		assertThat(replica.requests).extracting(Request::kind).containsExactly(Kind.READ, Kind.REHEARSE);
		return replica;
	}

	@Test
	void theFirstWriteNamesTheContainer() {
		Scenario replica = facingAFreeLease(Option.NAMES_CONTAINER);
		replica.step(new Input.RunsIn(CONTAINER));
		assertThat(replica.last()).returns(Kind.ACQUIRE, Request::kind).returns(SECOND, Request::sentAt);
		assertThat(replica.last().signature().container()).isEqualTo(CONTAINER);
	}

	@Test
	void aContainerThatIsLearntLateCostsOneRetryPeriodAndIsWrittenAtOnce() {
		Scenario replica = facingAFreeLease(Option.NAMES_CONTAINER);
		assertThat(replica.next()).returns(Kind.ACQUIRE, Request::kind).returns(2 * SECOND, Request::sentAt);
		replica.accept();
		replica.step(new Input.RunsIn(CONTAINER));
		assertThat(replica.last()).returns(Kind.RENEW, Request::kind).returns(2 * SECOND, Request::sentAt);
	}

	@Test
	void aPermitIsNeededToStandAndToGoOn() {
		Scenario replica = facingAFreeLease(Option.NEEDS_PERMIT);
		replica.step(new Input.Permitted(10 * SECOND));
		assertThat(replica.last()).returns(Kind.ACQUIRE, Request::kind).returns(SECOND, Request::sentAt);
		replica.accept();
		replica.step(new Input.PermitWithdrawn());
		replica.passTo(2 * SECOND);
		assertThat(replica.events).containsExactly("granted", "LOST at 1", "interrupted for LOSS", "halted at 2.0");
	}

	@Test
	void aPermitRunsOutByItself() {
		Scenario replica = facingAFreeLease(Option.NEEDS_PERMIT);
		replica.step(new Input.Permitted(2 * SECOND));
		replica.accept();
		replica.passTo(2 * SECOND);
		assertThat(replica.events).containsExactly("granted", "LOST at 2", "interrupted for LOSS");
	}

	@Test
	void aWriteThatOutlastsItsPermitGrantsNothing() {
		Scenario replica = facingAFreeLease(Option.NEEDS_PERMIT);
		replica.step(new Input.Permitted(2 * SECOND));
		replica.passTo(2 * SECOND);
		replica.accept();
		assertThat(replica.events).isEmpty();
	}

}
