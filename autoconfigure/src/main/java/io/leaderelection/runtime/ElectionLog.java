package io.leaderelection.runtime;

import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import io.leaderelection.LeadershipRevokedEvent.Reason;
import io.leaderelection.Term;
import io.leaderelection.election.ElectionSettings;
import io.leaderelection.election.ElectionStatus;
import io.leaderelection.election.Failure;
import io.leaderelection.election.Timings;

/**
 * Writes one line for each change, and one for each kind of trouble in an outage.
 */
public final class ElectionLog implements ElectionObserver {

	private static final Logger logger = LoggerFactory.getLogger(ElectionLog.class);

	/** Keeps trouble that comes and goes from filling the log. */
	private static final long QUIET_PERIOD = 60 * Timings.SECOND;

	private final ElectionSettings settings;

	private final LongSupplier clock;

	private final String permissionsAdvice;

	private final Map<Failure.Kind, Long> quietUntil = new EnumMap<>(Failure.Kind.class);

	private final Set<Failure.Kind> reported = EnumSet.noneOf(Failure.Kind.class);

	private ElectionStatus last = ElectionStatus.NOT_STARTED;

	public ElectionLog(ElectionSettings settings, LongSupplier clock, String permissionsAdvice) {
		this.settings = settings;
		this.clock = clock;
		this.permissionsAdvice = permissionsAdvice;
	}

	@Override
	public void granted(Term term) {
		logger.info("Leadership of {} granted to {}, fencing token {}", this.settings.lease(), this.settings.identity(),
				term.fencingToken());
	}

	@Override
	public void revoked(Term term, Reason reason, String cause) {
		logger.atLevel((reason == Reason.LOST) ? org.slf4j.event.Level.WARN : org.slf4j.event.Level.INFO)
			.log("Leadership of {} revoked ({}): {}", this.settings.lease(), reason, cause);
	}

	@Override
	public void changed(ElectionStatus status) {
		String leader = status.leader();
		if (leader != null && !leader.equals(this.last.leader()) && !leader.equals(this.settings.identity())) {
			logger.info("Following {} on {}", LogText.of(leader), this.settings.lease());
		}
		Failure problem = status.problem();
		if (problem != null) {
			report(problem);
		}
		else if (!this.reported.isEmpty()) {
			this.reported.clear();
			logger.info("The election on {} works again", this.settings.lease());
		}
		this.last = status;
	}

	@Override
	public void overdue(String work) {
		logger.error("Leader work did not stop within the drain timeout, so it is interrupted, and liveness is down "
				+ "until it has stopped: {}", work);
	}

	@Override
	public void broken(Throwable cause) {
		logger.error("The election on {} has died; both probes are down", this.settings.lease(), cause);
	}

	private void report(Failure problem) {
		long now = this.clock.getAsLong();
		if (now >= this.quietUntil.getOrDefault(problem.kind(), now) && this.reported.add(problem.kind())) {
			this.quietUntil.put(problem.kind(), now + QUIET_PERIOD);
			logger.warn("The election on {} is in trouble and keeps trying: {}{}", this.settings.lease(),
					problem.message(), (problem.kind() == Failure.Kind.REFUSED) ? this.permissionsAdvice : "");
		}
	}

}
