package io.leaderelection.post;

import java.time.Clock;
import java.time.ZoneOffset;
import java.util.UUID;

import io.leaderelection.Leadership;
import io.leaderelection.Shards;
import io.leaderelection.post.Post.Courier;
import io.leaderelection.test.AutoConfigureLeadership;
import io.leaderelection.test.AutoConfigureTestCluster;
import io.leaderelection.test.TestCluster;
import io.leaderelection.test.TestReplica;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.service.connection.ConnectionDetails;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.context.TestConfiguration;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.test.context.ActiveProfiles;
import org.springframework.test.context.DynamicPropertyRegistrar;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;
import org.springframework.test.context.bean.override.convention.TestBean;
import org.springframework.test.context.bean.override.mockito.MockitoBean;
import org.springframework.test.context.bean.override.mockito.MockitoSpyBean;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.times;
import static org.mockito.Mockito.verify;

@SpringBootTest(webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT,
		properties = { "leader-election.shards=2", "leader-election.enabled=false" })
@AutoConfigureTestCluster
@AutoConfigureLeadership
@ActiveProfiles("night")
@Import(AutowiredClusterTests.Outside.class)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class AutowiredClusterTests {

	@MockitoBean
	Courier courier;

	@TestBean
	Clock clock;

	@Autowired
	TestCluster cluster;

	@Autowired
	ApplicationContext own;

	static Clock clock() {
		return Clock.fixed(Post.NOON, ZoneOffset.UTC);
	}

	@DynamicPropertySource
	static void properties(DynamicPropertyRegistry registry) {
		String once = UUID.randomUUID().toString();
		registry.add("post.letter", () -> once);
	}

	@AfterAll
	void theLastClusterWasClosed() {
		assertThat(this.cluster.replicas()).isEmpty();
	}

	@Test
	void onlyTheReplicasWorkAndWithTheTestsMockAndProperties(@Value("${post.letter}") String letter) {
		this.cluster.startingAt(Post.NOON.minusSeconds(600)).start(2);
		verify(this.courier).send("open");
		assertThat(this.own.getBean(Leadership.class).isLeader()).isFalse();
		assertThat(this.own.getBean(Shards.class).owned()).isEmpty();

		this.cluster.leader().crash();
		this.cluster.advanceTo(Post.NOON.plusSeconds(1));
		verify(this.courier, times(2)).send("open");
		verify(this.courier).send(letter);
	}

	@Test
	void whatStandsForTheWorldOutsideIsShared(@Autowired TestCluster same) {
		assertThat(same).isSameAs(this.cluster);
		assertThat(this.own.getBean(Leadership.class).isLeader()).isFalse();
		TestReplica replica = this.cluster.add();
		assertThat(replica.bean(Clock.class)).isSameAs(this.clock);
		assertThat(replica.bean(Depot.class)).isSameAs(this.own.getBean(Depot.class));
		assertThat(replica.bean(Stamps.class)).isSameAs(this.own.getBean(Stamps.class));
		assertThat(replica.bean(Post.Round.class)).isNotSameAs(this.own.getBean(Post.Round.class));
		assertThat(replica.context().getEnvironment().getActiveProfiles()).containsExactly("night");
		assertThat(replica.context().getEnvironment().getProperty("post.depot"))
			.isEqualTo(this.own.getBean(Depot.class).address());
		assertThat(replica.port()).isPositive()
			.isNotEqualTo(this.own.getEnvironment().getProperty("local.server.port", Integer.class));
	}

	@Test
	void theClustersOwnCallsWin() {
		Courier other = mock();
		this.cluster.withBean(Courier.class, other)
			.withProperties("post.letter=card")
			.startingAt(Post.NOON.minusSeconds(600))
			.start(1)
			.advanceTo(Post.NOON.plusSeconds(1));
		verify(other).send("card");
	}

	interface Stamps {

	}

	record Depot(String address) implements ConnectionDetails {
	}

	@TestConfiguration(proxyBeanMethods = false)
	static class Outside {

		@Bean
		Depot depot() {
			return new Depot(UUID.randomUUID().toString());
		}

		@Bean
		Stamps stamps() {
			return mock();
		}

		@Bean
		DynamicPropertyRegistrar depotProperty(Depot depot) {
			return (registry) -> registry.add("post.depot", depot::address);
		}

	}

	@Nested
	class WithASpy {

		@MockitoSpyBean
		Post.Round round;

		@Test
		void itIsRefused(@Autowired TestCluster cluster) {
			assertThatIllegalStateException().isThrownBy(cluster::add).withMessageContaining("is a spy");
		}

	}

}
