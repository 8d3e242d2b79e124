package io.leaderelection.election.rules;

import java.net.URI;
import java.util.Set;

import org.jspecify.annotations.Nullable;

/**
 * Who a replica is in one election, and how it takes part.
 *
 * @param identity a name that no other process has, or ever had
 * @param lease the Lease's namespace and name, for display
 * @param route the API server and the way there, for display
 * @param address what this replica publishes when it leads
 * @param secret what it publishes with that, if it forwards
 */
public record ElectionSettings(String identity, String lease, String route, Timings timings, AfterLoss afterLoss,
		Set<Option> options, @Nullable URI address, @Nullable String secret) {

	public ElectionSettings(String identity, String lease, String route, Timings timings, AfterLoss afterLoss,
			Set<Option> options, @Nullable URI address) {
		this(identity, lease, route, timings, afterLoss, options, address, null);
	}

	public ElectionSettings withSecret(String drawn) {
		return new ElectionSettings(this.identity, this.lease, this.route, this.timings, this.afterLoss, this.options,
				this.address, drawn);
	}

	public boolean has(Option option) {
		return this.options.contains(option);
	}

	public enum AfterLoss {

		/** The process ends, and its work with it, before a successor may start. */
		EXIT,

		/** The replica never stands again. */
		RETIRE,

		/** The replica stands again once its work has stopped. */
		REJOIN,

		/**
		 * As {@link #REJOIN}, but the process ends if its work has not stopped in time.
		 */
		RECOVER;

		public boolean halts() {
			return this == EXIT || this == RECOVER;
		}

		public boolean rejoins() {
			return this == REJOIN || this == RECOVER;
		}

	}

	public enum Option {

		/** The replica only follows. */
		NEVER_STANDS,

		/** The replica stays out until a first {@link Input.Stand}. */
		NEEDS_LABEL,

		/** Leading also takes an {@link Input.Permitted}. */
		NEEDS_PERMIT,

		/** An {@link Input.RunsIn} is on its way, and worth a short wait. */
		NAMES_CONTAINER

	}

}
