package io.leaderelection.test;

import java.util.List;
import java.util.Map;

import io.leaderelection.election.testing.RivalFirst;
import org.jspecify.annotations.Nullable;

import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.MapPropertySource;
import org.springframework.test.context.ContextConfigurationAttributes;
import org.springframework.test.context.ContextCustomizer;
import org.springframework.test.context.ContextCustomizerFactory;
import org.springframework.test.context.MergedContextConfiguration;
import org.springframework.test.context.TestContextAnnotationUtils;

/**
 * Applies {@link AutoConfigureLeadership}. It uses Spring's test framework and not
 * Boot's, whose packages differ between Boot 3 and 4.
 */
class RoleCustomizerFactory implements ContextCustomizerFactory {

	@Override
	public @Nullable ContextCustomizer createContextCustomizer(Class<?> testClass,
			List<ContextConfigurationAttributes> attributes) {
		AutoConfigureLeadership role = roleOf(testClass);
		return (role != null) ? new RoleCustomizer(role.leader()) : null;
	}

	static @Nullable AutoConfigureLeadership roleOf(Class<?> testClass) {
		return ClusterCustomizerFactory.hasCluster(testClass) ? null
				: TestContextAnnotationUtils.findMergedAnnotation(testClass, AutoConfigureLeadership.class);
	}

	static void turnElectionOff(ConfigurableApplicationContext context, boolean candidate) {
		MapPropertySource off = new MapPropertySource("autoConfigureLeadership", Map.of("leader-election.enabled",
				false, "leader-election.candidate", candidate, "leader-election.pod.candidate-label", ""));
		context.getEnvironment().getPropertySources().addFirst(off);
		// Again, since a later customizer may put its properties first.
		context.addBeanFactoryPostProcessor((beans) -> context.getEnvironment().getPropertySources().addFirst(off));
	}

	/** Part of the key under which the context is cached. */
	private record RoleCustomizer(boolean leader) implements ContextCustomizer {

		@Override
		public void customizeContext(ConfigurableApplicationContext context, MergedContextConfiguration configuration) {
			turnElectionOff(context, true);
			if (!this.leader) {
				context.getBeanFactory().registerSingleton("leaderElectionRivalFirst", new RivalFirst());
			}
		}

	}

}
