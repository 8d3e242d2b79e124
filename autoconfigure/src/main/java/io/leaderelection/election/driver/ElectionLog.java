package io.leaderelection.election.driver;

import java.util.function.LongSupplier;

import io.leaderelection.LeadershipRevokedEvent.Reason;
import io.leaderelection.Term;
import io.leaderelection.election.rules.ElectionSettings;
import io.leaderelection.election.rules.ElectionStatus;
import io.leaderelection.election.support.LogText;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * Writes one line for each change, and one for each kind of trouble in an outage.
 */
public final class ElectionLog implements ElectionObserver {

	private static final Logger logger = LoggerFactory.getLogger(ElectionLog.class);

	private final ElectionSettings settings;

	private final TroubleLog trouble;

	private ElectionStatus last = ElectionStatus.NOT_STARTED;

	public ElectionLog(ElectionSettings settings, LongSupplier clock, String permissionsAdvice) {
		this.settings = settings;
		this.trouble = new TroubleLog(logger, "The election on " + settings.lease(), clock, permissionsAdvice);
	}

	@Override
	public void granted(Term term) {
		logger.info("Leadership of {} granted to {}, fencing token {}", this.settings.lease(), this.settings.identity(),
				term.fencingToken());
	}

	@Override
	public void revoked(Term term, Reason reason, String cause) {
		logger.atLevel((reason == Reason.LOST) ? Level.WARN : Level.INFO)
			.log("Leadership of {} revoked ({}): {}", this.settings.lease(), reason, cause);
	}

	@Override
	public void changed(ElectionStatus status) {
		String leader = status.leader();
		if (leader != null && !leader.equals(this.last.leader()) && !leader.equals(this.settings.identity())) {
			logger.info("Following {} on {}", LogText.of(leader), this.settings.lease());
		}
		this.trouble.note(status.problem());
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

}
