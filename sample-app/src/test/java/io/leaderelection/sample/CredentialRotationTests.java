package io.leaderelection.sample;

import java.time.Duration;
import java.util.Optional;

import io.leaderelection.Leadership;
import io.leaderelection.TestLeadership;
import org.junit.jupiter.api.Test;

import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.test.annotation.DirtiesContext;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

@SpringBootTest(properties = { "leader-election.enabled=false", "sample.rotation-period=10ms" })
@DirtiesContext
class CredentialRotationTests {

	@Autowired
	TestLeadership election;

	@Autowired
	Leadership leadership;

	@Autowired
	CredentialStore store;

	@Test
	void onlyTheLeaderRotates() {
		await().until(() -> this.store.read().isPresent());
		this.election.revoke();
		Optional<Credential> before = this.store.read();
		await().during(Duration.ofMillis(200)).until(() -> this.store.read().equals(before));

		this.election.grant();
		long token = this.leadership.currentTerm().orElseThrow().fencingToken();
		assertThat(token).isGreaterThan(before.orElseThrow().fencingToken());
		await().until(() -> this.store.read().orElseThrow().fencingToken() == token);
	}

}
