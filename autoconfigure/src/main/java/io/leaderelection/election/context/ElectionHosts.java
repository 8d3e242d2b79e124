package io.leaderelection.election.context;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

import io.leaderelection.election.concurrent.Platform;
import io.leaderelection.election.config.ElectionPlan;

import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.ConfigurableApplicationContext;

/**
 * The elections of a tree of contexts, one for each Lease. It is kept in the root.
 */
public final class ElectionHosts {

	private static final String NAME = "leaderElectionHosts";

	private final Map<Object, ElectionHost> byLease = new ConcurrentHashMap<>();

	private ElectionHosts() {
	}

	public static ElectionHost of(ConfigurableApplicationContext context, ElectionPlan plan) {
		ConfigurableApplicationContext root = context;
		while (root.getParent() instanceof ConfigurableApplicationContext parent) {
			root = parent;
		}
		ElectionHost host = in(root.getBeanFactory()).byLease.computeIfAbsent(plan.leaseKey(),
				(key) -> new ElectionHost(plan, platformOf(context)));
		host.checkShards(plan, "in another context that has the same Lease");
		return host;
	}

	private static Platform platformOf(ConfigurableApplicationContext context) {
		return context.containsBean(TestBackend.BEAN_NAME) ? context.getBean(TestBackend.class).platform()
				: VirtualThreadPlatform.orPlain(context.getEnvironment());
	}

	private static synchronized ElectionHosts in(ConfigurableListableBeanFactory beans) {
		if (beans.getSingleton(NAME) instanceof ElectionHosts existing) {
			return existing;
		}
		ElectionHosts hosts = new ElectionHosts();
		beans.registerSingleton(NAME, hosts);
		return hosts;
	}

}
