package io.leaderelection.recipes;

import io.leaderelection.test.AutoConfigureTestCluster;
import io.leaderelection.test.TestCluster;
import org.junit.jupiter.api.Test;

import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.test.context.bean.override.mockito.MockitoBean;

import static org.mockito.Mockito.timeout;
import static org.mockito.Mockito.verify;

@SpringBootTest
@AutoConfigureTestCluster
class OutboxFailoverTests extends OnPostgres {

	@MockitoBean
	Broker broker;

	@Test
	void anotherReplicaRelays(@Autowired TestCluster cluster, @Autowired JdbcClient db) {
		cluster.start(3).leader().crash();
		db.sql("INSERT INTO outbox (payload) VALUES ('paid')").update();
		cluster.awaitSettled();
		verify(this.broker, timeout(10_000)).send("paid");
	}

}
