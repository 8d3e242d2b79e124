package io.leaderelection.test;

import org.jspecify.annotations.Nullable;

import org.springframework.test.context.TestContext;
import org.springframework.test.context.support.AbstractTestExecutionListener;
import org.springframework.test.context.support.DependencyInjectionTestExecutionListener;

/**
 * Gives each test method its own autowired cluster, and tells {@link TestLeaders} which
 * contexts are in use.
 */
class ClusterListener extends AbstractTestExecutionListener {

	private static final ThreadLocal<@Nullable TestCluster> AUTOWIRED = new ThreadLocal<>();

	static TestCluster clusterOfThisTest(Launcher launcher) {
		TestCluster cluster = AUTOWIRED.get();
		if (cluster == null || !cluster.isLaunchedBy(launcher)) {
			cluster = new TestCluster(launcher);
			AUTOWIRED.set(cluster);
		}
		return cluster;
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
		TestCluster cluster = AUTOWIRED.get();
		AUTOWIRED.remove();
		if (cluster != null) {
			cluster.close();
		}
	}

}
