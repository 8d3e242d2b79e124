package io.leaderelection.post;

import io.leaderelection.Leadership;
import io.leaderelection.test.TestCluster;
import org.junit.jupiter.api.RepeatedTest;

import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;

import static org.assertj.core.api.Assertions.assertThat;

@SpringBootTest(webEnvironment = SpringBootTest.WebEnvironment.NONE)
class OtherLeadersTests {

	@RepeatedTest(2)
	void aTestsContextStandsAsideForAClusterAndLeadsAgainInTheNextTest(@Autowired Leadership leadership) {
		assertThat(leadership.isLeader()).isTrue();
		try (TestCluster cluster = TestCluster.of(Post.class)) {
			cluster.add("spring.main.web-application-type=none");
			assertThat(leadership.isLeader()).isFalse();
		}
	}

}
