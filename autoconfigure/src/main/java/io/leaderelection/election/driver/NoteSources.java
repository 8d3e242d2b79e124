package io.leaderelection.election.driver;

import java.util.List;
import java.util.function.Function;

import io.leaderelection.Term;
import io.leaderelection.election.rules.LeaseRecord;
import io.leaderelection.election.rules.Observation;
import io.leaderelection.election.rules.Reply;
import io.leaderelection.election.rules.Request;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes a driver's writes with the notes of all {@link NoteSource}s, and shows them what
 * it reads.
 */
public final class NoteSources {

	private static final Logger logger = LoggerFactory.getLogger(NoteSources.class);

	private final List<NoteSource> sources;

	NoteSources(List<ElectionObserver> observers) {
		this.sources = observers.stream().filter(NoteSource.class::isInstance).map(NoteSource.class::cast).toList();
	}

	/**
	 * Makes a request for a Lease that this replica holds, or tries for.
	 * @param leadersTerm the leader's term that it belongs to, if any
	 */
	public Reply execute(NoteSource.Role role, @Nullable Term leadersTerm, Request request,
			Function<Request, Reply> store) {
		if (this.sources.isEmpty()) {
			return store.apply(request);
		}
		NextWrite write = new NextWrite(role, leadersTerm, request);
		boolean carriesNotes = request.kind() == Request.Kind.RENEW || request.kind() == Request.Kind.RELEASE;
		Reply reply = show(store.apply(carriesNotes ? fill(request, write) : request));
		if (reply instanceof Observation written && written.lease() != null) {
			write.stored(written.lease());
			if (request.kind() == Request.Kind.ACQUIRE) {
				this.sources.forEach((source) -> source.acquired(role));
			}
		}
		return reply;
	}

	private Request fill(Request request, NextWrite write) {
		for (NoteSource source : this.sources) {
			try {
				source.addTo(write);
			}
			catch (RuntimeException | OutOfMemoryError ex) {
				logger.error("Some notes are left out of one write, which keeps their older state", ex);
			}
		}
		return request.with(write.notes(), write.annex());
	}

	Reply show(Reply reply) {
		if (reply instanceof Observation seen) {
			show(seen.lease());
		}
		return reply;
	}

	public void show(@Nullable LeaseRecord lease) {
		if (lease != null) {
			this.sources.forEach((source) -> source.saw(lease));
		}
	}

}
