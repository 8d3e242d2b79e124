package io.leaderelection.test;

import java.util.List;

import org.jspecify.annotations.Nullable;

import org.springframework.beans.factory.ObjectFactory;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.test.context.ContextConfigurationAttributes;
import org.springframework.test.context.ContextCustomizer;
import org.springframework.test.context.ContextCustomizerFactory;
import org.springframework.test.context.MergedContextConfiguration;
import org.springframework.test.context.TestContextAnnotationUtils;

/**
 * Applies {@link AutoConfigureTestCluster}.
 */
class ClusterCustomizerFactory implements ContextCustomizerFactory {

	@Override
	public @Nullable ContextCustomizer createContextCustomizer(Class<?> testClass,
			List<ContextConfigurationAttributes> attributes) {
		return hasCluster(testClass) ? new ClusterCustomizer() : null;
	}

	static boolean hasCluster(Class<?> testClass) {
		return TestContextAnnotationUtils.hasAnnotation(testClass, AutoConfigureTestCluster.class);
	}

	/** Part of the key under which the context is cached. */
	record ClusterCustomizer() implements ContextCustomizer {

		@Override
		public void customizeContext(ConfigurableApplicationContext context, MergedContextConfiguration configuration) {
			if (configuration.getParent() != null) {
				throw new IllegalStateException("@AutoConfigureTestCluster cannot copy a @ContextHierarchy, "
						+ "whose parent the replicas would share. Use TestCluster.of");
			}
			RoleCustomizerFactory.turnElectionOff(context, false);
			Launcher launcher = new TestContextLauncher(configuration, context,
					new TestFixtures(context.getBeanFactory()));
			context.getBeanFactory()
				.registerResolvableDependency(TestCluster.class,
						(ObjectFactory<TestCluster>) () -> ClusterListener.clusterOfThisTest(launcher));
		}

	}

}
