package io.leaderelection.peers;

import java.util.concurrent.CompletableFuture;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderCallbacks;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderElectionConfigBuilder;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderElector;
import io.fabric8.kubernetes.client.extended.leaderelection.resourcelock.LeaseLock;
import io.leaderelection.harness.Arena;

/**
 * fabric8's elector at its best: a short request timeout, no hidden retries, and a
 * release on shutdown. The arguments are its three timings in seconds.
 */
public final class Fabric8Peer {

	private Fabric8Peer() {
	}

	public static void main(String[] args) {
		PeerTerm term = new PeerTerm(args);
		Config config = new ConfigBuilder(Config.autoConfigure(null)).withRequestTimeout(2000)
			.withRequestRetryBackoffLimit(0)
			.build();
		KubernetesClient client = new KubernetesClientBuilder().withConfig(config).build();
		LeaderElector elector = client.leaderElector()
			.withConfig(new LeaderElectionConfigBuilder().withName("peer")
				.withReleaseOnCancel(true)
				.withLock(new LeaseLock(client.getNamespace(), Arena.LEASE, term.identity))
				.withLeaseDuration(term.leaseDuration)
				.withRenewDeadline(term.renewDeadline)
				.withRetryPeriod(term.retryPeriod)
				.withLeaderCallbacks(new LeaderCallbacks(term::begin, term::end, term::following))
				.build())
			.build();
		CompletableFuture<?> election = elector.start();
		Runtime.getRuntime().addShutdownHook(new Thread(() -> {
			term.end();
			election.cancel(true);
			elector.release();
		}));
		term.keepAlive();
	}

}
