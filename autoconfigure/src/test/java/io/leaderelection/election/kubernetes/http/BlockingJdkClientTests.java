package io.leaderelection.election.kubernetes.http;

import java.lang.ref.Reference;
import java.util.Set;

import io.fabric8.kubernetes.client.http.HttpClient;
import org.junit.jupiter.api.Test;

import static io.leaderelection.election.kubernetes.http.Clients.await;
import static org.assertj.core.api.Assertions.assertThat;

class BlockingJdkClientTests {

	@Test
	void closingEndsThatClientsThreadAloneAndNeedsNoGarbageCollection() {
		Set<Thread> before = Thread.getAllStackTraces().keySet();
		Connector connector = new Connector(Clients.to("http://127.0.0.1:1").build());
		HttpClient other = connector.open();
		Thread othersSelector = Clients.selectorsSince(before).get(0);
		HttpClient ours = connector.open();
		assertThat(Clients.selectorsSince(before)).hasSize(2);

		ours.close();
		await().untilAsserted(() -> assertThat(Clients.selectorsSince(before)).containsExactly(othersSelector));
		Reference.reachabilityFence(ours);
		other.close();
	}

}
