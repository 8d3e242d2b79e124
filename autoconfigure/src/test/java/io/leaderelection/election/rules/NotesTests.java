package io.leaderelection.election.rules;

import java.util.Map;

import io.leaderelection.election.rules.ElectionSettings.AfterLoss;
import io.leaderelection.election.rules.Request.Kind;
import org.junit.jupiter.api.Test;

import static io.leaderelection.election.rules.Scenario.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

class NotesTests {

	private final Scenario replica = new Scenario(AfterLoss.REJOIN);

	@Test
	void aNoteWaitsForTheNextRenewal() {
		this.replica.leading();
		note("1", false);
		assertThat(this.replica.next()).returns(2 * SECOND, Request::sentAt).returns(notes("1"), Request::notes);
	}

	@Test
	void anUrgentNoteCostsOneWriteEvenIfThatFails() {
		this.replica.leading().passTo(SECOND);
		note("1", true);
		assertThat(this.replica.last()).returns(SECOND, Request::sentAt).returns(notes("1"), Request::notes);
		this.replica.reply(new Failure(Failure.Kind.FAILED, "500"));
		assertThat(this.replica.next()).returns(3 * SECOND, Request::sentAt).returns(notes("1"), Request::notes);
		this.replica.accept();
		assertThat(this.replica.next().sentAt()).isEqualTo(5 * SECOND);
	}

	@Test
	void anUrgentNoteFollowsTheWriteThatIsOnItsWay() {
		this.replica.leading().next();
		note("1", true);
		this.replica.accept();
		assertThat(this.replica.last()).returns(2 * SECOND, Request::sentAt).returns(notes("1"), Request::notes);
	}

	@Test
	void notesAreReplacedWhole() {
		this.replica.leading();
		note("1", false);
		this.replica.step(new Input.Noted(this.replica.term, Map.of("other", "2"), false));
		assertThat(this.replica.next().notes()).isEqualTo(Map.of("other", "2"));
	}

	@Test
	void aWriteThatIsAskedForGoesOutAtOnce() {
		this.replica.leading().passTo(SECOND);
		this.replica.step(new Input.WriteNow(this.replica.term));
		assertThat(this.replica.last()).returns(SECOND, Request::sentAt).returns(Kind.RENEW, Request::kind);
	}

	@Test
	void aFollowerPutsBackTheNotesOfADeletedLease() {
		this.replica.following(15).watched(heldByAnother("1"));
		this.replica.watched(this.replica.observation(null));
		while (this.replica.next().kind() != Kind.ACQUIRE) {
			this.replica.reply(this.replica.observation(null));
		}
		assertThat(this.replica.last().notes()).isEqualTo(notes("1"));
	}

	@Test
	void aLateReportDoesNotTurnTheNotesBack() {
		this.replica.following(15);
		Observation older = heldByAnother("1");
		this.replica.watched(heldByAnother("2"));
		this.replica.watched(older);
		assertThat(notesOfNextTerm()).isEqualTo(notes("2"));
	}

	@Test
	void aFormerLeaderTakesItsSuccessorsNotesAndAddsNothing() {
		this.replica.leading();
		note("1", false);
		this.replica.watched(heldByAnother("2"));
		note("3", false);
		assertThat(notesOfNextTerm()).isEqualTo(notes("2"));
	}

	@Test
	void whatWasNeverWrittenSurvivesASuccessorThatChangedNothing() {
		this.replica.following(15).watched(heldByAnother("1"));
		notesOfNextTerm();
		this.replica.accept();
		note("2", false);
		this.replica.watched(heldByAnother("1"));
		assertThat(notesOfNextTerm()).isEqualTo(notes("2"));
	}

	private Map<String, String> notesOfNextTerm() {
		if (this.replica.status().state() instanceof State.Lost) {
			this.replica.step(new Input.WorkStopped());
		}
		this.replica.watched(this.replica.heldBy("", 1));
		assertThat(this.replica.last().kind()).isEqualTo(Kind.ACQUIRE);
		return this.replica.last().notes();
	}

	private Observation heldByAnother(String note) {
		long version = this.replica.observation(null).version() + 1;
		return this.replica
			.observation(LeaseRecords.of("other", 15, null, notes(note), version, "at " + version, version));
	}

	private void note(String value, boolean urgent) {
		this.replica.step(new Input.Noted(this.replica.term, notes(value), urgent));
	}

	private static Map<String, String> notes(String value) {
		return Map.of("key", value);
	}

}
