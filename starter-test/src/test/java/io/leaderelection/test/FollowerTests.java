package io.leaderelection.test;

import io.leaderelection.Leadership;
import io.leaderelection.TestLeadership;
import org.junit.jupiter.api.MethodOrderer.OrderAnnotation;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/**
 * As if in a pod, and with settings that would turn the election on.
 */
@SpringBootTest(properties = { "KUBERNETES_SERVICE_HOST=127.0.0.1", "leader-election.enabled=true",
		"leader-election.candidate=false" })
@AutoConfigureLeadership(leader = false)
@TestMethodOrder(OrderAnnotation.class)
class FollowerTests {

	@Autowired
	private ConfigurableApplicationContext context;

	@Autowired
	private Leadership leadership;

	@Autowired
	private TestLeadership election;

	@Autowired
	private Shop.Work work;

	@DynamicPropertySource
	static void turnOn(DynamicPropertyRegistry properties) {
		properties.add("leader-election.enabled", () -> true);
	}

	@Test
	@Order(1)
	void nothingHappensBeforeTheGrantAlsoAfterARestart() {
		assertFollowsUntilGranted();
		pause(this.context);
		this.work.done().clear();
		restart(this.context);
		assertFollowsUntilGranted();
	}

	@Test
	@Order(2)
	void aGrantDoesNotOutliveItsTest() {
		assertThat(this.leadership.isLeader()).isFalse();
		// For the next class that gets this context.
		this.work.done().clear();
	}

	void pause(ConfigurableApplicationContext context) {
		context.stop();
	}

	void restart(ConfigurableApplicationContext context) {
		context.start();
	}

	private void assertFollowsUntilGranted() {
		assertThat(this.leadership.isLeader()).isFalse();
		assertThat(this.leadership.currentLeader()).contains("another-replica");
		this.work.scheduled();
		assertThat(this.work.done()).isEmpty();
		this.election.grant();
		await().untilAsserted(
				() -> assertThat(this.work.done()).containsOnly("task", "event", "scheduled", "job", "consumer"));
	}

}
