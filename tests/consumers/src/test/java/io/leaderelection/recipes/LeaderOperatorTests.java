package io.leaderelection.recipes;

import java.net.InetAddress;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.jdkhttp.JdkHttpClientFactory;
import io.fabric8.kubernetes.client.server.mock.KubernetesCrudDispatcher;
import io.fabric8.kubernetes.client.server.mock.KubernetesMockServer;
import io.fabric8.mockwebserver.Context;
import io.fabric8.mockwebserver.MockWebServer;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.leaderelection.Leadership;
import io.leaderelection.autoconfigure.LeaderElectionAutoConfiguration;
import io.leaderelection.test.TestCluster;
import io.leaderelection.test.TestReplica;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.context.annotation.Import;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

class LeaderOperatorTests {

	@AutoClose("destroy")
	private final KubernetesMockServer server = new KubernetesMockServer(new Context(), new MockWebServer(),
			new HashMap<>(), new KubernetesCrudDispatcher(), false);

	private final Desk desk = new Desk(new CopyOnWriteArrayList<>(), new Semaphore(0));

	@Test
	void aHandoverWaitsForTheReconcilerAndTheSuccessorBeginsAfresh() {
		this.server.init(InetAddress.getLoopbackAddress(), 0);
		try (KubernetesClient client = new KubernetesClientBuilder().withHttpClientFactory(new JdkHttpClientFactory())
			.withConfig(new ConfigBuilder(Config.empty()).withMasterUrl("http://127.0.0.1:" + this.server.getPort())
				.withNamespace("test")
				.build())
			.build();
				TestCluster cluster = TestCluster.of(Application.class)
					.withBean("client", client)
					.withBean("desk", this.desk)
					.withProperties("spring.main.web-application-type=none")) {
			client.resource(new ConfigMapBuilder().withNewMetadata().withName("menu").endMetadata().build()).create();
			TestReplica first = cluster.add();
			TestReplica second = cluster.add();
			try {
				await().atMost(Duration.ofMinutes(1)).until(() -> !this.desk.lines().isEmpty());
				first.bean(Leadership.class).stepDown();
				await().during(Duration.ofSeconds(1)).until(() -> cluster.findLeader().isEmpty());
			}
			finally {
				this.desk.mayEnd().release(100);
			}
			await().atMost(Duration.ofMinutes(1)).until(() -> this.desk.lines().size() == 4);
			second.bean(Leadership.class).stepDown();
			await().atMost(Duration.ofMinutes(1)).until(() -> this.desk.lines().size() == 6);
			assertThat(this.desk.lines()).containsExactly(first + " begins", first + " ends", second + " begins",
					second + " ends", first + " begins", first + " ends");
		}
	}

	record Desk(List<String> lines, Semaphore mayEnd) {
	}

	record SlowReconciler(Desk desk, Leadership leadership) implements Reconciler<ConfigMap> {

		@Override
		public UpdateControl<ConfigMap> reconcile(ConfigMap object,
				io.javaoperatorsdk.operator.api.reconciler.Context<ConfigMap> context) {
			String replica = this.leadership.identity().split("_")[0];
			this.desk.lines().add(replica + " begins");
			this.desk.mayEnd().acquireUninterruptibly();
			this.desk.lines().add(replica + " ends");
			return UpdateControl.noUpdate();
		}

	}

	@ImportAutoConfiguration(LeaderElectionAutoConfiguration.class)
	@Import({ LeaderOperator.class, SlowReconciler.class })
	static class Application {

	}

}
