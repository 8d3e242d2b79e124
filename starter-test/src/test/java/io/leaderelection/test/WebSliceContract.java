package io.leaderelection.test;

import io.leaderelection.Leadership;
import io.leaderelection.TestLeadership;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;

import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.test.context.bean.override.mockito.MockitoBean;
import org.springframework.test.web.servlet.assertj.MockMvcTester;
import org.springframework.test.web.servlet.assertj.MvcTestResult;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.BDDMockito.given;

/**
 * A subclass adds {@code @WebMvcTest}, which is in another package in Boot 4.
 */
@AutoConfigureLeadership
abstract class WebSliceContract {

	@Autowired
	private MockMvcTester mvc;

	@RepeatedTest(2)
	void eachTestLeadsUntilItRevokes(@Autowired Leadership leadership, @Autowired TestLeadership election) {
		assertThat(leadership.isLeader()).isTrue();
		assertThat(placeOrder(this.mvc)).hasBodyTextEqualTo("placed");
		election.revoke();
		assertThat(placeOrder(this.mvc)).hasStatus(503);
	}

	private static MvcTestResult placeOrder(MockMvcTester mvc) {
		return mvc.post().uri("/orders").exchange();
	}

	@AutoConfigureLeadership(leader = false)
	abstract static class OnAFollower {

		@MockitoBean
		private Leadership leadership;

		@Test
		void theHandlerIsGuardedWhateverAMockSays(@Autowired MockMvcTester mvc, @Autowired TestLeadership election) {
			given(this.leadership.isLeader()).willReturn(true);
			assertThat(placeOrder(mvc)).hasStatus(503);
			election.grant();
			assertThat(placeOrder(mvc)).hasBodyTextEqualTo("placed");
		}

	}

}
