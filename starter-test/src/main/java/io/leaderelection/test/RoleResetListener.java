package io.leaderelection.test;

import io.leaderelection.Shards;
import io.leaderelection.TestLeadership;
import io.leaderelection.election.config.ElectionPlan;
import io.leaderelection.election.driver.Election;
import io.leaderelection.election.testing.RivalFirst;
import io.leaderelection.election.testing.SoloLeadership;

import org.springframework.context.ApplicationContext;
import org.springframework.test.context.TestContext;
import org.springframework.test.context.support.AbstractTestExecutionListener;

/**
 * Puts back the role of {@link AutoConfigureLeadership}, since Spring reuses contexts.
 */
class RoleResetListener extends AbstractTestExecutionListener {

	/**
	 * Low, so that it comes late after a test: a drain may need the rows that the test's
	 * transaction has locked.
	 */
	@Override
	public int getOrder() {
		return 2900;
	}

	@Override
	public void afterTestMethod(TestContext test) {
		AutoConfigureLeadership role = RoleCustomizerFactory.roleOf(test.getTestClass());
		if (role == null || !test.hasApplicationContext()) {
			return;
		}
		ApplicationContext context = test.getApplicationContext();
		Election election = context.getBean(Election.class);
		if (!election.isRunning()) {
			return;
		}
		boolean withdrawn = !election.candidacy().isCandidate();
		election.candidacy().stand();
		if (context.getBean(TestLeadership.class) instanceof SoloLeadership solo) {
			solo.grantRevokedShards();
		}
		if (withdrawn && context.getBean(ElectionPlan.class).shards() > 0) {
			Shards shards = context.getBean(Shards.class);
			SoloLeadership.await(() -> shards.owned().size() == shards.count(), () -> election.status().workOverdue());
		}
		// Not isLeader(), which is also false while a failed task backs off.
		if (withdrawn || RivalFirst.rivalLeads(election) == role.leader()) {
			TestLeadership leadership = context.getBean(TestLeadership.class);
			if (role.leader()) {
				leadership.grant();
			}
			else {
				leadership.revoke();
			}
		}
	}

}
