package io.leaderelection.election.context;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;

import io.leaderelection.election.concurrent.Threads;
import io.leaderelection.election.config.ElectionPlan;
import io.leaderelection.election.driver.Election;
import io.leaderelection.election.driver.ElectionLog;
import io.leaderelection.election.driver.ElectionObserver;
import io.leaderelection.election.rules.ElectionSettings;
import io.leaderelection.election.rules.LeaseStore;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.context.ApplicationContext;

/**
 * Where one start of an election keeps its Leases.
 *
 * @param kubernetes absent if they are in memory
 * @param io makes the calls to the store
 */
public record Backend(ElectionSettings settings, LeaseStore leases, Optional<KubernetesBackend> kubernetes, Executor io,
		List<ElectionObserver> observers) {

	private static final Logger logger = LoggerFactory.getLogger(Backend.class);

	static Backend whileOff(ElectionPlan plan, LeaseStore memory, Election election) {
		plan.checkSurroundings();
		if (!plan.properties().candidate()) {
			logger.info("Leader election is off and leader-election.candidate is false, so this replica never leads");
		}
		else if (plan.isInKubernetes()) {
			logger.warn("Leader election is off inside Kubernetes, so every replica of this application leads");
		}
		else {
			logger.info(
					"Leader election is off, so this replica leads. Set leader-election.enabled=true to elect through the kubeconfig");
		}
		return inMemory(plan.settingsWhileOff(), memory, Threads.parallel("io"), election);
	}

	static Backend inTest(ElectionPlan plan, TestBackend test, Election election) {
		ElectionSettings settings = plan.settingsWithoutPod("(test cluster)", "Memory");
		return inMemory(settings, test.leaseStore(settings.timings(), plan.shards() > 0), Runnable::run, election);
	}

	private static Backend inMemory(ElectionSettings settings, LeaseStore leases, Executor io, Election election) {
		return new Backend(settings, leases, Optional.empty(), io,
				List.of(new ElectionLog(settings, election::now, "")));
	}

	static Backend onKubernetes(ElectionPlan plan, ApplicationContext context, Election election) {
		plan.checkSurroundings();
		KubernetesBackend kubernetes = new KubernetesBackend(plan, Connection.of(context));
		ElectionSettings settings = kubernetes.settings();
		List<ElectionObserver> observers = new ArrayList<>(kubernetes.observers(election));
		if (settings.afterLoss() == ElectionSettings.AfterLoss.EXIT) {
			observers.add(new ExitOnLoss(context, election));
		}
		return new Backend(settings, kubernetes.store(), Optional.of(kubernetes), Threads.parallel("io"), observers);
	}

}
