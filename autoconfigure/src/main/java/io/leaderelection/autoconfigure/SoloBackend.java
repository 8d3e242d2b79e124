package io.leaderelection.autoconfigure;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import io.leaderelection.election.LeaseStore;
import io.leaderelection.runtime.Election;
import io.leaderelection.runtime.ElectionLog;
import io.leaderelection.runtime.ElectionSettings;
import io.leaderelection.runtime.SoloLeaseStore;

/**
 * The election switched off: the same rules, on a Lease in memory.
 */
record SoloBackend(ElectionSettings settings, LeaseStore store, boolean inKubernetes) implements ElectionBackend {

	private static final Logger logger = LoggerFactory.getLogger(SoloBackend.class);

	SoloBackend(ElectionPlan plan) {
		this(plan.settings(null), new SoloLeaseStore(), plan.isInKubernetes());
	}

	@Override
	public void attach(Election election) {
		election.addObserver(new ElectionLog(this.settings, election::now, ""));
		if (this.inKubernetes) {
			logger.warn("Leader election is off inside Kubernetes, so every replica of this application leads");
		}
		else {
			logger.info(
					"Leader election is off, so this replica leads. Set leader-election.enabled=true to elect through the kubeconfig");
		}
	}

}
