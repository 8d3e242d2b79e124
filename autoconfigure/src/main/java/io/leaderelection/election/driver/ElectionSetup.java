package io.leaderelection.election.driver;

import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;

import io.leaderelection.election.concurrent.Threads;
import io.leaderelection.election.rules.ElectionSettings;
import io.leaderelection.election.rules.LeaseStore;
import io.leaderelection.election.scope.EventListeners;
import io.leaderelection.election.scope.NamedTask;

/**
 * Everything that is settled anew each time an {@link Election} starts.
 *
 * @param companion makes the driver of shards, which shares the election's loop
 */
public record ElectionSetup(ElectionSettings settings, LeaseStore store, StoreCalls calls, List<NamedTask> tasks,
		EventListeners listeners, List<ElectionObserver> observers,
		Optional<BiFunction<Driver.Context, ElectionDriver, Driver<?>>> companion) {

	/** For an election without shards, on threads of its own. */
	public ElectionSetup(ElectionSettings settings, LeaseStore store, List<NamedTask> tasks, EventListeners listeners,
			List<ElectionObserver> observers) {
		this(settings, store, new ThreadedStoreCalls(Threads.parallel("io")), tasks, listeners, observers,
				Optional.empty());
	}

}
