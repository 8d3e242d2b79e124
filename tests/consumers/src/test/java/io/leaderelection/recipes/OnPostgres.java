package io.leaderelection.recipes;

import io.leaderelection.autoconfigure.LeaderElectionAutoConfiguration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;

import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.jdbc.DataSourceAutoConfiguration;
import org.springframework.boot.autoconfigure.jdbc.DataSourceTransactionManagerAutoConfiguration;
import org.springframework.boot.autoconfigure.jdbc.JdbcClientAutoConfiguration;
import org.springframework.boot.autoconfigure.jdbc.JdbcTemplateAutoConfiguration;
import org.springframework.boot.autoconfigure.transaction.TransactionAutoConfiguration;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.ContextConfiguration;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;

/**
 * Gives a test the outbox recipe, on a database that only a dynamic property names.
 */
@Tag("slow")
@DirtiesContext
@ContextConfiguration(classes = { OnPostgres.Application.class, OutboxRelay.class })
abstract class OnPostgres {

	@AutoClose
	private static Postgres postgres;

	private static DriverManagerDataSource database;

	@BeforeAll
	static void startDatabase() throws Exception {
		postgres = new Postgres();
		database = (DriverManagerDataSource) postgres.start();
		new ResourceDatabasePopulator(new ClassPathResource("recipes/outbox.sql")).execute(database);
	}

	@DynamicPropertySource
	static void connection(DynamicPropertyRegistry properties) {
		properties.add("spring.datasource.type", DriverManagerDataSource.class::getName);
		properties.add("spring.datasource.url", database::getUrl);
		properties.add("spring.datasource.username", database::getUsername);
		properties.add("spring.datasource.password", database::getPassword);
	}

	@ImportAutoConfiguration({ LeaderElectionAutoConfiguration.class, DataSourceAutoConfiguration.class,
			JdbcTemplateAutoConfiguration.class, JdbcClientAutoConfiguration.class,
			DataSourceTransactionManagerAutoConfiguration.class, TransactionAutoConfiguration.class })
	static class Application {

	}

}
