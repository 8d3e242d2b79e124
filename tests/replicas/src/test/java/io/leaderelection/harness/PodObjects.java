package io.leaderelection.harness;

import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodConditionBuilder;

/**
 * The Pod objects that Spring Cloud Kubernetes' lock looks at, where there is no kubelet.
 */
public final class PodObjects {

	private PodObjects() {
	}

	public static void create(Arena arena, String name) {
		arena.create(new PodBuilder().withMetadata(Arena.named(name))
			.withNewSpec()
			.withServiceAccountName("app")
			.withSchedulerName("none")
			.addNewContainer()
			.withName("app")
			.withImage("none")
			.endContainer()
			.endSpec()
			.build());
	}

	public static void setReady(Arena arena, String name, boolean ready) {
		arena.admin.pods()
			.inNamespace(arena.namespace)
			.withName(name)
			.editStatus((pod) -> new PodBuilder(pod).editStatus()
				.withConditions(
						new PodConditionBuilder().withType("Ready").withStatus(ready ? "True" : "False").build())
				.endStatus()
				.build());
	}

}
