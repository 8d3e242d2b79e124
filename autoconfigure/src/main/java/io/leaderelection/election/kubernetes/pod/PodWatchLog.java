package io.leaderelection.election.kubernetes.pod;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

import io.leaderelection.election.kubernetes.http.ApiException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Says once, for all of a replica's watches, that it may not watch pods, and once that it
 * cannot.
 */
public final class PodWatchLog {

	private static final Logger logger = LoggerFactory.getLogger(PodWatchLog.class);

	private final Set<String> logged = ConcurrentHashMap.newKeySet();

	private final boolean fastFailover;

	public PodWatchLog(boolean fastFailover) {
		this.fastFailover = fastFailover;
	}

	void failed(ApiException cause) {
		String problem = cause.isRefusal() ? "needs the verbs list and watch on pods"
				: "cannot watch pods, and keeps trying";
		if (this.logged.add(problem)) {
			logger.warn("{} {}; {}a deleted pod will lead until it is stopped: {}",
					this.fastFailover ? "Fast failover" : "A label under leader-election.pod", problem,
					this.fastFailover ? "a crash will wait for the Lease to expire, and " : "", cause.getMessage());
		}
	}

	boolean hasLogged() {
		return !this.logged.isEmpty();
	}

}
