package io.leaderelection.election.context;

import java.util.List;
import java.util.Map;
import java.util.Optional;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;

/**
 * The bean by which a feature plugs into the election, which knows none by name. A
 * feature's configuration is listed for {@code FeatureImports}.
 */
public interface Feature {

	/**
	 * Adds this feature's parts, or refuses the start by throwing. Where contexts share
	 * an election, only the first one's bean is asked, and it serves them all.
	 */
	void addTo(ElectionStart start);

	default Optional<Report> report() {
		return Optional.empty();
	}

	/** Asked once the election has started, and only if Micrometer is present. */
	default List<? extends Meters> meters() {
		return List.of();
	}

	/**
	 * Meters that follow the Lease's name as the election's own do.
	 */
	interface Meters {

		void register(MeterRegistry registry, Tags lease);

	}

	/**
	 * What a feature adds to the probes and the endpoint. It reads memory only.
	 */
	interface Report {

		/** Why liveness must be down. */
		default Optional<String> fault() {
			return Optional.empty();
		}

		/**
		 * Whether it has never been allowed what it needs, which keeps readiness down.
		 */
		default boolean isRefused() {
			return false;
		}

		/** Whether readiness must wait for it. */
		default boolean isJoining() {
			return false;
		}

		/** Its latest error, which is shown if the election has none. */
		default Optional<String> problem() {
			return Optional.empty();
		}

		/** Shown by both the probes and the endpoint. */
		default Map<String, Object> healthDetails() {
			return Map.of();
		}

		default Map<String, Object> endpointDetails() {
			return Map.of();
		}

		/** What it knows of one key. */
		default Map<String, Object> keyDetails(String key) {
			return Map.of();
		}

	}

}
