package io.leaderelection.sample;

import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;

import io.leaderelection.TestLeadership;

import static org.assertj.core.api.Assertions.assertThat;

@SpringBootTest(properties = { "leader-election.enabled=false", "sample.rotation-period=1h" })
class CredentialRotationTests {

	@Autowired
	TestLeadership election;

	@Autowired
	CredentialRotation rotation;

	@Autowired
	CredentialStore store;

	@Test
	void onlyTheLeaderRotates() {
		this.rotation.rotate();
		this.election.revoke();
		Credential before = this.store.read().orElseThrow();
		this.rotation.rotate();
		assertThat(this.store.read()).contains(before);

		this.election.grant();
		this.rotation.rotate();
		assertThat(this.store.read().orElseThrow().fencingToken()).isGreaterThan(before.fencingToken());
	}

}
