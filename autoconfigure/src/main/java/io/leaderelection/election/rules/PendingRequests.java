package io.leaderelection.election.rules;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;

import org.jspecify.annotations.Nullable;

/**
 * The requests that are on their way. The next one waits for the latest alone, and only
 * for a while: a dead connection and a slow server look the same, so a holder tries a
 * second connection and still takes the first one's answer.
 */
final class PendingRequests {

	/** Oldest first. */
	private final List<Request> requests = new ArrayList<>();

	private @Nullable Awaited awaited;

	void add(Request request, long awaitUntil) {
		this.requests.add(request);
		this.awaited = new Awaited(request, awaitUntil);
	}

	boolean contains(Request request) {
		return this.requests.contains(request);
	}

	/** Says whether the next request was waiting for this one. */
	boolean remove(Request request) {
		this.requests.remove(request);
		boolean wasAwaited = this.awaited != null && this.awaited.request().equals(request);
		if (wasAwaited) {
			this.awaited = null;
		}
		return wasAwaited;
	}

	@Nullable Request find(Predicate<Request> wanted) {
		for (Request request : this.requests) {
			if (wanted.test(request)) {
				return request;
			}
		}
		return null;
	}

	/**
	 * Forgets what a successful write has made pointless: earlier requests, and later
	 * ones that must now meet a conflict.
	 * @return the earlier ones
	 */
	List<Request> supersede(Request write) {
		List<Request> earlier = new ArrayList<>();
		for (Request request : List.copyOf(this.requests)) {
			if (request.signature().serial() < write.signature().serial()) {
				earlier.add(request);
				remove(request);
			}
			else if (Objects.equals(request.base(), write.base())) {
				remove(request);
			}
		}
		return earlier;
	}

	boolean isAwaiting() {
		return this.awaited != null;
	}

	/** Says whether patience has just run out. */
	boolean stopAwaiting(long now) {
		boolean over = this.awaited != null && now >= this.awaited.until();
		if (over) {
			this.awaited = null;
		}
		return over;
	}

	/** When to look again, given when the next request is due. */
	long wakeAt(long nextRequestAt) {
		long wakeAt = (this.awaited != null) ? this.awaited.until() : nextRequestAt;
		for (Request request : this.requests) {
			wakeAt = Math.min(wakeAt, request.deadline());
		}
		return wakeAt;
	}

	private record Awaited(Request request, long until) {
	}

}
