package io.leaderelection.election.driver;

import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;

import io.leaderelection.election.rules.Failure;
import io.leaderelection.election.rules.Timings;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/**
 * Writes one line for each kind of trouble in an outage, and one when it is over.
 */
public final class TroubleLog {

	/** Keeps trouble that comes and goes from filling the log. */
	private static final long QUIET_PERIOD = 60 * Timings.SECOND;

	private final Logger logger;

	private final String subject;

	private final LongSupplier clock;

	private final String permissionsAdvice;

	private final Map<Failure.Kind, Long> quietUntil = new EnumMap<>(Failure.Kind.class);

	private final Set<Failure.Kind> reported = EnumSet.noneOf(Failure.Kind.class);

	public TroubleLog(Logger logger, String subject, LongSupplier clock, String permissionsAdvice) {
		this.logger = logger;
		this.subject = subject;
		this.clock = clock;
		this.permissionsAdvice = permissionsAdvice;
	}

	public void note(@Nullable Failure problem) {
		if (problem != null) {
			report(problem);
		}
		else if (!this.reported.isEmpty()) {
			this.reported.clear();
			this.logger.info("{} works again", this.subject);
		}
	}

	private void report(Failure problem) {
		long now = this.clock.getAsLong();
		if (now >= this.quietUntil.getOrDefault(problem.kind(), now) && this.reported.add(problem.kind())) {
			this.quietUntil.put(problem.kind(), now + QUIET_PERIOD);
			this.logger.warn("{} is in trouble and keeps trying: {}{}", this.subject, problem.message(),
					(problem.kind() == Failure.Kind.REFUSED) ? this.permissionsAdvice : "");
		}
	}

}
