package io.leaderelection.peers.camel;

import java.util.concurrent.CompletableFuture;

import io.leaderelection.shardrecorder.ShardRecorder;
import org.apache.camel.cluster.CamelClusterEventListener;
import org.apache.camel.cluster.CamelClusterView;
import org.apache.camel.component.kubernetes.KubernetesConfiguration;
import org.apache.camel.component.kubernetes.cluster.KubernetesClusterService;
import org.apache.camel.impl.DefaultCamelContext;
import org.apache.camel.support.cluster.RebalancingCamelClusterService;

/**
 * Camel's balanced partitions at 15s / 10s / 2s. The argument is how many. It is compiled
 * by {@code camel-pom.xml}, and not with the tests.
 */
public final class CamelPeer {

	private static final String NAME = System.getenv("HOSTNAME");

	private CamelPeer() {
	}

	public static void main(String[] args) throws Exception {
		String namespace = System.getenv("KUBERNETES_NAMESPACE");
		KubernetesConfiguration client = new KubernetesConfiguration();
		client.setNamespace(namespace);
		KubernetesClusterService leases = new KubernetesClusterService(client);
		leases.setKubernetesNamespace(namespace);
		leases.setLeaseDurationMillis(15_000);
		leases.setRenewDeadlineMillis(10_000);
		leases.setRetryPeriodMillis(2000);
		DefaultCamelContext camel = new DefaultCamelContext();
		leases.setCamelContext(camel);
		RebalancingCamelClusterService partitions = new RebalancingCamelClusterService(camel, leases, 2000);
		camel.addService(partitions);
		camel.start();
		Runtime.getRuntime().addShutdownHook(new Thread(camel::stop));
		int count = Integer.parseInt(args[0]);
		for (int shard = 0; shard < count; shard++) {
			CamelClusterView view = partitions.getView("shard-" + shard);
			Partition partition = new Partition(view, count, shard);
			view.addEventListener((CamelClusterEventListener.Leadership) (changed, leader) -> partition.report());
		}
		ShardRecorder.ready(NAME);
		new CompletableFuture<Void>().join();
	}

	private static final class Partition {

		private final CamelClusterView view;

		private ShardRecorder term;

		private boolean led;

		Partition(CamelClusterView view, int count, int shard) {
			this.view = view;
			this.term = new ShardRecorder(NAME, count, shard, 0);
		}

		synchronized void report() {
			boolean leads = this.view.getLocalMember().isLeader();
			if (leads && !this.led) {
				// Camel has no fencing token. This only tells one term from the next.
				this.term = new ShardRecorder(NAME, this.term.count(), this.term.shard(), this.term.token() + 1);
				this.term.worked(System.nanoTime());
			}
			else if (this.led && !leads) {
				this.term.ended();
			}
			this.led = leads;
		}

	}

}
