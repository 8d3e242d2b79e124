package io.leaderelection.shards;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;

import io.leaderelection.ShardGrantedEvent;
import io.leaderelection.ShardRevokedEvent;
import io.leaderelection.Term;
import io.leaderelection.election.scope.EventListeners;
import org.jspecify.annotations.Nullable;

/**
 * What the shards' events have said so far. A term can be too short for polling to see,
 * as when its task fails at once.
 */
final class ShardHistory {

	private final Map<String, LongAdder> transitions = new ConcurrentHashMap<>();

	private final Set<Integer> grantedSinceStart = ConcurrentHashMap.newKeySet();

	private final Map<Integer, Term> announced = new ConcurrentHashMap<>();

	/** For an election that is about to start. */
	EventListeners follow(EventListeners listeners) {
		this.grantedSinceStart.clear();
		return (event) -> {
			if (event instanceof ShardRevokedEvent revoked) {
				counter(revoked.reason().name().toLowerCase(Locale.ROOT)).increment();
			}
			if (!(event instanceof ShardGrantedEvent granted)) {
				return listeners.callsFor(event);
			}
			counter("granted").increment();
			this.grantedSinceStart.add(granted.shard());
			List<Runnable> calls = new ArrayList<>(listeners.callsFor(event));
			calls.add(() -> this.announced.put(granted.shard(), granted.term()));
			return calls;
		};
	}

	private LongAdder counter(String reason) {
		return this.transitions.computeIfAbsent(reason, (key) -> new LongAdder());
	}

	long transitions(String reason) {
		return counter(reason).sum();
	}

	boolean wasGrantedSinceStart(int shard) {
		return this.grantedSinceStart.contains(shard);
	}

	/** The shard's latest term whose granted listeners have all returned. */
	@Nullable Term announced(int shard) {
		return this.announced.get(shard);
	}

}
