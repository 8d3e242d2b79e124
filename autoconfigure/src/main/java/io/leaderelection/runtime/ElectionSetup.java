package io.leaderelection.runtime;

import java.util.List;
import java.util.Optional;

import io.leaderelection.election.ElectionSettings;

/**
 * Everything that is settled anew each time an {@link Election} starts.
 */
public record ElectionSetup(ElectionSettings settings, StoreCalls store, List<NamedTask> tasks, Audience audience,
		List<ElectionObserver> observers, Optional<Companion> companion) {

	public ElectionSetup(ElectionSettings settings, StoreCalls store, List<NamedTask> tasks, Audience audience,
			List<ElectionObserver> observers) {
		this(settings, store, tasks, audience, observers, Optional.empty());
	}

}
