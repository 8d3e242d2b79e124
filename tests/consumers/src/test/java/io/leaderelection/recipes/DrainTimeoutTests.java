package io.leaderelection.recipes;

import java.time.Duration;

import io.leaderelection.autoconfigure.LeaderElectionAutoConfiguration;
import io.leaderelection.election.config.LeaderElectionProperties;
import org.junit.jupiter.api.Test;

import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.jdbc.JdbcTemplateAutoConfiguration;
import org.springframework.boot.test.context.ConfigDataApplicationContextInitializer;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

import static org.assertj.core.api.Assertions.assertThat;

class DrainTimeoutTests {

	@Test
	void theDrainOutlastsTwoStatements() {
		new ApplicationContextRunner().withInitializer(new ConfigDataApplicationContextInitializer())
			.withPropertyValues("spring.config.import=classpath:recipes/drain.yaml")
			.withBean(DriverManagerDataSource.class)
			.withConfiguration(
					AutoConfigurations.of(LeaderElectionAutoConfiguration.class, JdbcTemplateAutoConfiguration.class))
			.run((context) -> {
				Duration statement = Duration.ofSeconds(context.getBean(JdbcTemplate.class).getQueryTimeout());
				assertThat(statement).isPositive();
				assertThat(context.getBean(LeaderElectionProperties.class).drainTimeout())
					.isGreaterThan(statement.multipliedBy(2));
			});
	}

}
