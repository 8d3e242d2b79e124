package io.leaderelection.jobs.driver;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

import io.leaderelection.Term;
import io.leaderelection.election.driver.NextWrite;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The notes of all fixed jobs, as this replica's latest term has changed them.
 */
final class LeaderNotes {

	private static final Logger logger = LoggerFactory.getLogger(LeaderNotes.class);

	/** What the Lease can have if no other leader has changed it. */
	private final Set<Map<String, String>> own = new HashSet<>();

	private @Nullable Term term;

	private Map<String, String> notes = Map.of();

	/** Without what a term noted after it was lost, such as the end of an attempt. */
	private Map<String, String> kept = Map.of();

	private boolean leftOut;

	/** Begins a term, and gives what it inherits. */
	synchronized Map<String, String> open(Term next, Map<String, String> stored) {
		// A run that an outage left unrecorded is then not repeated.
		this.notes = this.own.contains(stored) ? this.kept : stored;
		this.kept = this.notes;
		this.term = next;
		countAsStored(stored);
		return this.notes;
	}

	/** With what this replica has yet to write, unless another leader has gone on. */
	synchronized Map<String, String> latest(Map<String, String> stored) {
		return ((this.term != null && this.term.isValid()) || this.own.contains(stored)) ? this.kept : stored;
	}

	synchronized Map<String, String> current() {
		return this.notes;
	}

	synchronized void change(Term writer, Consumer<Map<String, String>> change) {
		if (writer.equals(this.term)) {
			Map<String, String> changed = new HashMap<>(this.notes);
			change.accept(changed);
			this.notes = Map.copyOf(changed);
			this.kept = writer.isValid() ? this.notes : this.kept;
		}
	}

	synchronized void addTo(NextWrite write) {
		if (this.term != null && write.isFor(this.term)) {
			this.kept = this.notes;
			this.own.add(this.notes);
			write.notes().clear();
			write.notes().putAll(this.notes);
			Map<String, String> sent = this.notes;
			write.whenStored((lease) -> written(sent, lease.notes()));
		}
	}

	private synchronized void written(Map<String, String> sent, Map<String, String> stored) {
		countAsStored(stored);
		boolean before = this.leftOut;
		this.leftOut = !sent.isEmpty() && !sent.equals(stored);
		if (this.leftOut && !before) {
			logger.warn("The Lease has no room for the progress of jobs. They run on, but orders to run wait,"
					+ " and the next leader repeats what was due since now");
		}
	}

	private synchronized void countAsStored(Map<String, String> stored) {
		this.own.clear();
		this.own.add(stored);
	}

}
