package io.leaderelection.autoconfigure;

import java.util.List;

import io.leaderelection.Leadership;
import io.leaderelection.election.context.ContextListeners;
import io.leaderelection.interop.SpringCloudLeaseEvents;

import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.annotation.RegisterReflection;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;

/**
 * Stands in for Spring Cloud Kubernetes 5's Lease elector, where the application has
 * turned that on.
 */
@AutoConfiguration(after = LeaderElectionAutoConfiguration.class)
@ConditionalOnClass(name = SpringCloudLeaseEvents.START)
@ConditionalOnBean(Leadership.class)
@ConditionalOnProperty(name = SpringCloudLeaseAutoConfiguration.OLD + "enabled", havingValue = "true")
@RegisterReflection(
		classNames = { SpringCloudLeaseEvents.START, SpringCloudLeaseEvents.STOP, SpringCloudLeaseEvents.NEW_LEADER },
		memberCategories = MemberCategory.INVOKE_DECLARED_CONSTRUCTORS)
public class SpringCloudLeaseAutoConfiguration {

	static final String OLD = "spring.cloud.kubernetes.leader.election.";

	@Bean
	SpringCloudLeaseEvents leaderElectionSpringCloudLeaseEvents(Leadership leadership, ApplicationContext context) {
		Environment environment = context.getEnvironment();
		ApplicationEventPublisher publisher = environment.getProperty(OLD + "publish-events", Boolean.class, true)
				? new ContextListeners(List.of(context)) : (event) -> {
				};
		return new SpringCloudLeaseEvents(leadership, publisher, context.getClassLoader());
	}

}
