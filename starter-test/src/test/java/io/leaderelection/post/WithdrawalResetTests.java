package io.leaderelection.post;

import io.leaderelection.Candidacy;
import io.leaderelection.Leadership;
import io.leaderelection.Shards;
import io.leaderelection.test.AutoConfigureLeadership;
import org.junit.jupiter.api.RepeatedTest;

import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

@SpringBootTest(webEnvironment = SpringBootTest.WebEnvironment.NONE, properties = "leader-election.shards=4")
@AutoConfigureLeadership
class WithdrawalResetTests {

	@RepeatedTest(3)
	void aWithdrawalEndsWithItsTest(@Autowired Candidacy candidacy, @Autowired Leadership leadership,
			@Autowired Shards shards) {
		assertThat(leadership.isLeader()).isTrue();
		assertThat(shards.owned()).hasSize(4);
		candidacy.withdraw();
		await().until(() -> shards.owned().isEmpty());
	}

}
