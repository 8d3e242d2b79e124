package io.leaderelection.recipes;

import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;

import io.leaderelection.LeaderJobs;
import io.leaderelection.autoconfigure.LeaderElectionAutoConfiguration;
import io.leaderelection.test.TestCluster;
import org.junit.jupiter.api.Test;

import org.springframework.boot.autoconfigure.ImportAutoConfiguration;

import static io.leaderelection.recipes.Pause.await;
import static org.assertj.core.api.Assertions.assertThat;

class TenantBillingTests {

	private static final Instant TOKYO = Instant.parse("2027-01-31T15:00:00Z");

	private static final Instant DUBAI = Instant.parse("2027-01-31T20:00:00Z");

	@Test
	void eachTenantIsBilledAtItsOwnMidnightThroughACrashAndAFailure() {
		Books books = new Books();
		try (TestCluster cluster = TestCluster.of(Election.class, TenantBilling.class)
			.withBean("accounts", books)
			.withProperties("leader-election.shards=4", "spring.main.web-application-type=none")
			.startingAt(TOKYO.minusSeconds(30))
			.start(2)) {
			cluster.advanceTo(TOKYO.minusSeconds(2));
			cluster.ownerOf("acme").crash();
			cluster.advanceTo(TOKYO.plusSeconds(50));
			await().until(() -> !books.down.get());
			assertThat(books.invoices).isEmpty();

			cluster.advanceTo(TOKYO.plusSeconds(180));
			await().untilAsserted(() -> assertThat(books.invoices).containsExactly(Map.entry("acme", TOKYO)));
			cluster.advanceTo(DUBAI.plusSeconds(1));
			await().untilAsserted(() -> assertThat(books.invoices).containsExactly(Map.entry("acme", TOKYO),
					Map.entry("globex", DUBAI)));
		}
	}

	@Test
	void aPauseLosesNoInvoice() {
		Books books = new Books() {

			@Override
			public List<Account> active() {
				return List.of(new Account("acme", "0 * * * * *", ZoneId.of("Asia/Tokyo")));
			}

		};
		books.down.set(false);
		try (TestCluster cluster = TestCluster.of(Election.class, TenantBilling.class)
			.withBean("accounts", books)
			.withProperties("spring.main.web-application-type=none")
			.startingAt(TOKYO.minusSeconds(30))
			.start(1)) {
			LeaderJobs jobs = cluster.leader().bean(LeaderJobs.class);
			jobs.pause("billing").join();
			cluster.advanceTo(TOKYO.plusSeconds(150));
			assertThat(books.invoices).isEmpty();

			jobs.resume("billing").join();
			await().untilAsserted(() -> assertThat(books.invoices).extracting(Map.Entry::getValue)
				.containsExactly(TOKYO, TOKYO.plusSeconds(60), TOKYO.plusSeconds(120)));
		}
	}

	@ImportAutoConfiguration(LeaderElectionAutoConfiguration.class)
	static class Election {

	}

	static class Books implements Accounts {

		final List<Map.Entry<String, Instant>> invoices = new CopyOnWriteArrayList<>();

		final AtomicBoolean down = new AtomicBoolean(true);

		@Override
		public List<Account> active() {
			return List.of(new Account("acme", "@monthly", ZoneId.of("Asia/Tokyo")),
					new Account("globex", "@monthly", ZoneId.of("Asia/Dubai")));
		}

		@Override
		public void invoiceOnce(String tenant, Instant due) {
			if (this.down.getAndSet(false)) {
				throw new IllegalStateException("The books are down");
			}
			this.invoices.add(Map.entry(tenant, due));
		}

	}

}
