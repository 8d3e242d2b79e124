package io.leaderelection.election.driver;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

import io.leaderelection.Term;
import io.leaderelection.election.rules.LeaseRecord;
import io.leaderelection.election.rules.Request;
import org.jspecify.annotations.Nullable;

/**
 * A renewal or a release that is about to be sent, for {@link NoteSource}s to fill in.
 */
public final class NextWrite {

	private final NoteSource.Role role;

	private final @Nullable Term leadersTerm;

	private final Map<String, String> notes;

	private final Map<String, String> annex;

	private final List<Consumer<LeaseRecord>> whenStored = new ArrayList<>();

	NextWrite(NoteSource.Role role, @Nullable Term leadersTerm, Request request) {
		this.role = role;
		this.leadersTerm = leadersTerm;
		this.notes = new HashMap<>(request.notes());
		this.annex = new HashMap<>((request.base() != null) ? request.base().annex() : Map.of());
	}

	public NoteSource.Role role() {
		return this.role;
	}

	/** Whether it renews or releases this term of the leader. */
	public boolean isFor(Term term) {
		return term.equals(this.leadersTerm);
	}

	/** To be changed in place, and only for the leader: a member's are its report. */
	public Map<String, String> notes() {
		return this.notes;
	}

	/** The notes that outlast any holder, to be changed in place. */
	public Map<String, String> annex() {
		return this.annex;
	}

	/** Gives an action the record that this write has made. A full one may lack notes. */
	public void whenStored(Consumer<LeaseRecord> action) {
		this.whenStored.add(action);
	}

	void stored(LeaseRecord written) {
		this.whenStored.forEach((action) -> action.accept(written));
	}

}
