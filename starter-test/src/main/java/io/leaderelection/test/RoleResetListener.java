package io.leaderelection.test;

import io.leaderelection.TestLeadership;
import io.leaderelection.election.driver.Election;
import io.leaderelection.election.testing.RivalFirst;
import io.leaderelection.election.testing.SoloLeadership;

import org.springframework.context.ApplicationContext;
import org.springframework.test.context.TestContext;
import org.springframework.test.context.TestContextAnnotationUtils;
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
		AutoConfigureLeadership role = TestContextAnnotationUtils.findMergedAnnotation(test.getTestClass(),
				AutoConfigureLeadership.class);
		if (role == null || !test.hasApplicationContext()) {
			return;
		}
		ApplicationContext context = test.getApplicationContext();
		Election election = context.getBean(Election.class);
		if (election.isRunning() && context.getBean(TestLeadership.class) instanceof SoloLeadership solo) {
			solo.grantRevokedShards();
		}
		// Not isLeader(), which is also false while a failed task backs off.
		if (election.isRunning() && RivalFirst.rivalLeads(election) == role.leader()) {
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
