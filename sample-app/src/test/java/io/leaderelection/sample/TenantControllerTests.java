package io.leaderelection.sample;

import java.time.Duration;
import java.util.Set;

import io.leaderelection.sample.TenantController.Receipt;
import io.leaderelection.test.TestCluster;
import io.leaderelection.test.TestReplica;
import org.junit.jupiter.api.Test;

import org.springframework.web.client.RestTemplate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

class TenantControllerTests {

	@Test
	void anyReplicaTakesAnOrderBeforeAndAfterItsOwnerCrashes() {
		Set<Thread> before = Thread.getAllStackTraces().keySet();
		try (TestCluster cluster = TestCluster.of(SampleApplication.class)
			.withProperties("leader-election.shards=6")
			.start(3)) {
			assertServedByTheOwner(cluster);
			cluster.ownerOf("acme").crash();
			cluster.awaitSettled();
			assertServedByTheOwner(cluster);
		}
		await().atMost(Duration.ofSeconds(8))
			.until(() -> Thread.getAllStackTraces()
				.keySet()
				.stream()
				.noneMatch((thread) -> !before.contains(thread)
						&& thread.getName().matches("(leader-election|HttpClient)-.*")));
	}

	private static void assertServedByTheOwner(TestCluster cluster) {
		long orders = 0;
		for (TestReplica replica : cluster.replicas()) {
			Receipt receipt = new RestTemplate().postForObject(replica.uri("/tenants/acme/orders"), null,
					Receipt.class);
			assertThat(receipt.servedBy()).startsWith(cluster.ownerOf("acme").name() + "_");
			assertThat(receipt.number()).isEqualTo(++orders);
		}
	}

}
