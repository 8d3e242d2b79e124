package io.leaderelection.test;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

import org.springframework.test.context.TestContext;
import org.springframework.test.context.support.AbstractTestExecutionListener;
import org.springframework.test.context.support.DependencyInjectionTestExecutionListener;

/**
 * Gives each test method its own autowired cluster, and tells {@link TestLeaders} which
 * contexts are in use.
 */
class ClusterListener extends AbstractTestExecutionListener {

	/** A nested test may have a cluster of its own context, and one of the outer. */
	private static final ThreadLocal<Map<Launcher, TestCluster>> AUTOWIRED = ThreadLocal.withInitial(HashMap::new);

	static TestCluster clusterOfThisTest(Launcher launcher) {
		return AUTOWIRED.get().computeIfAbsent(launcher, TestCluster::new);
	}

	/**
	 * First after a test, so that no replica sees its mocks reset or its rows deleted.
	 */
	@Override
	public int getOrder() {
		return LOWEST_PRECEDENCE;
	}

	@Override
	public void prepareTestInstance(TestContext test) {
		TestLeaders.use(test);
	}

	@Override
	public void beforeTestMethod(TestContext test) {
		TestLeaders.use(test);
	}

	@Override
	public void afterTestMethod(TestContext test) {
		if (ClusterCustomizerFactory.hasCluster(test.getTestClass())) {
			// For a test instance that serves several methods.
			test.setAttribute(DependencyInjectionTestExecutionListener.REINJECT_DEPENDENCIES_ATTRIBUTE, true);
		}
		finish();
	}

	@Override
	public void afterTestClass(TestContext test) {
		finish();
	}

	private static void finish() {
		TestLeaders.release();
		List<TestCluster> clusters = new ArrayList<>(AUTOWIRED.get().values());
		AUTOWIRED.remove();
		clusters.forEach(TestCluster::close);
	}

}
