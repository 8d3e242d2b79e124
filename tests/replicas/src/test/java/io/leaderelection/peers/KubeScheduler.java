package io.leaderelection.peers;

import java.util.Locale;
import java.util.concurrent.atomic.AtomicBoolean;

import io.fabric8.kubernetes.api.model.rbac.ClusterRoleBindingBuilder;
import io.leaderelection.harness.Arena;
import io.leaderelection.harness.FaultProxy;
import io.leaderelection.harness.Project;
import io.leaderelection.harness.Replica;
import io.leaderelection.harness.Waits;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * kube-scheduler as a real client-go elector. Its term is dated by its own log: from
 * "Successfully acquired lease" until it says that it is stopping.
 */
public final class KubeScheduler {

	private KubeScheduler() {
	}

	public static Replica start(Arena arena, FaultProxy proxy, int leaseSeconds, int deadlineSeconds,
			int retrySeconds) {
		Project.require(Project.isOnPath("kube-scheduler"),
				"This needs kube-scheduler. Run cluster/install and add .tools/bin to PATH.");
		// It elects only after it has listed what a scheduler reads.
		arena.admin
			.resource(new ClusterRoleBindingBuilder().withMetadata(Arena.named(arena.namespace))
				.withNewRoleRef("rbac.authorization.k8s.io", "ClusterRole", "cluster-admin")
				.addNewSubject("", "ServiceAccount", "app", arena.namespace)
				.build())
			.serverSideApply();
		String name = arena.nextName();
		ProcessBuilder process = new ProcessBuilder("kube-scheduler", "--secure-port=0", "-v=4",
				"--kubeconfig=" + arena.kubeconfig(proxy), "--leader-elect-resource-name=" + Arena.LEASE,
				"--leader-elect-resource-namespace=" + arena.namespace,
				"--leader-elect-lease-duration=" + leaseSeconds + "s",
				"--leader-elect-renew-deadline=" + deadlineSeconds + "s",
				"--leader-elect-retry-period=" + retrySeconds + "s");
		AtomicBoolean leading = new AtomicBoolean();
		Replica replica = arena.start(name, process, proxy, (line) -> {
			String lower = line.toLowerCase(Locale.ROOT);
			if (lower.contains("successfully acquired lease")) {
				leading.set(true);
				arena.ledger.record("granted", name, -1, System.nanoTime());
			}
			else if (leading.get()
					&& (lower.contains("leaderelection lost") || lower.contains("failed to renew lease"))) {
				leading.set(false);
				arena.ledger.record("work", name, -1, System.nanoTime());
			}
		});
		Waits.await("kube-scheduler to stand")
			.until(() -> !replica.isAlive()
					|| replica.output().toLowerCase(Locale.ROOT).contains("attempting to acquire"));
		assertThat(replica.isAlive()).as(replica::output).isTrue();
		return replica;
	}

}
