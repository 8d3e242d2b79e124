package io.leaderelection.peers;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

import io.kubernetes.client.extended.leaderelection.LeaderElectionConfig;
import io.kubernetes.client.extended.leaderelection.LeaderElector;
import io.kubernetes.client.extended.leaderelection.resourcelock.LeaseLock;
import io.kubernetes.client.openapi.ApiClient;
import io.kubernetes.client.util.ClientBuilder;
import io.kubernetes.client.util.KubeConfig;
import io.leaderelection.harness.Arena;
import io.leaderelection.harness.Waits;

/**
 * client-java's elector at its best: a short read timeout, and on shutdown an interrupt
 * and then a release. The arguments are its three timings in seconds.
 */
public final class ClientJavaPeer {

	private ClientJavaPeer() {
	}

	public static void main(String[] args) throws IOException {
		PeerTerm term = new PeerTerm(args);
		KubeConfig config = KubeConfig.loadKubeConfig(Files.newBufferedReader(Path.of(args[3])));
		ApiClient client = ClientBuilder.kubeconfig(config).setReadTimeout(Duration.ofSeconds(2)).build();
		LeaderElector elector = new LeaderElector(
				new LeaderElectionConfig(new LeaseLock(config.getNamespace(), Arena.LEASE, term.identity, client),
						term.leaseDuration, term.renewDeadline, term.retryPeriod));
		Thread main = Thread.currentThread();
		Runtime.getRuntime().addShutdownHook(new Thread(() -> {
			term.end();
			main.interrupt();
			// A renewal that is still in flight would make the release conflict.
			Waits.run(() -> main.join(1000));
			elector.close();
		}));
		elector.run(term::begin, term::end, term::following);
	}

}
