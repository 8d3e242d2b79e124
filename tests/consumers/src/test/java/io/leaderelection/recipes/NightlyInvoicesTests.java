package io.leaderelection.recipes;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

import io.leaderelection.LeaderJobs;
import io.leaderelection.Leadership;
import io.leaderelection.TestLeadership;
import io.leaderelection.autoconfigure.LeaderElectionAutoConfiguration;
import io.leaderelection.test.AutoConfigureLeadership;
import io.leaderelection.test.TestCluster;
import org.junit.jupiter.api.Test;

import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.context.SpringBootTest.WebEnvironment;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.util.Assert;

import static io.leaderelection.recipes.Pause.await;
import static org.assertj.core.api.Assertions.assertThat;

@SpringBootTest(classes = { NightlyInvoices.class, NightlyInvoicesTests.Books.class },
		webEnvironment = WebEnvironment.NONE, properties = "invoices.cron=* * * * * *")
@AutoConfigureLeadership(leader = false)
@DirtiesContext
class NightlyInvoicesTests {

	@Test
	void aHandoverStopsTheRunAndTheNextTermDoesTheRest(@Autowired TestLeadership election,
			@Autowired Leadership leadership, @Autowired Books books) {
		election.grant();
		books.pause.handOver(election, () -> !leadership.isLeader());
		assertThat(books.invoices).extracting(Invoice::customer).containsExactly("ann");
		LocalDate day = books.invoices.get(0).day();

		election.grant();
		await().until(() -> books.customersNotInvoiced(day).isEmpty());
		assertThat(books.invoices).startsWith(new Invoice("ann", day), new Invoice("bob", day), new Invoice("cy", day));
	}

	@Test
	void aNightThatFallsInAFailoverIsMadeUp() {
		Books books = new Books();
		books.pause.end();
		try (TestCluster cluster = TestCluster.of(NightlyInvoices.class, LeaderElectionAutoConfiguration.class)
			.withProperties("spring.main.web-application-type=none")
			.withBean("books", books)
			.startingAt(Instant.parse("2031-03-04T02:00:00Z"))
			.start(2)) {
			cluster.advanceTo(Instant.parse("2031-03-04T02:29:55Z"));
			cluster.leader().crash();
			cluster.advance(Duration.ofMinutes(1));
			assertThat(books.invoices).hasSize(3).extracting(Invoice::day).containsOnly(LocalDate.of(2031, 3, 4));
		}
	}

	@Test
	void noDayIsLostToAPauseOrToHoursOfFailures() {
		Books books = new Books();
		books.pause.end();
		try (TestCluster cluster = TestCluster.of(NightlyInvoices.class, LeaderElectionAutoConfiguration.class)
			.withProperties("spring.main.web-application-type=none", "leader-election.lease-duration=1h",
					"leader-election.renew-deadline=40m", "leader-election.retry-period=10m")
			.withBean("books", books)
			.startingAt(Instant.parse("2031-03-04T02:00:00Z"))
			.start(1)) {
			LeaderJobs jobs = cluster.leader().bean(LeaderJobs.class);
			String job = jobs.status().get(0).name();
			jobs.pause(job).join();
			cluster.advanceTo(Instant.parse("2031-03-06T12:00:00Z"));
			books.down = true;
			jobs.resume(job).join();
			cluster.advance(Duration.ofHours(3));
			assertThat(books.invoices).isEmpty();
			books.down = false;
			cluster.advance(Duration.ofHours(2));
			assertThat(books.invoices).extracting((invoice) -> invoice.day().getDayOfMonth())
				.containsExactly(4, 4, 4, 5, 5, 5, 6, 6, 6);
		}
	}

	record Invoice(String customer, LocalDate day) {
	}

	static class Books implements Invoices {

		final List<Invoice> invoices = new CopyOnWriteArrayList<>();

		final Pause pause = new Pause();

		volatile boolean down;

		@Override
		public List<String> customersNotInvoiced(LocalDate day) {
			Assert.state(!this.down, "The database is down");
			return Stream.of("ann", "bob", "cy")
				.filter((customer) -> !this.invoices.contains(new Invoice(customer, day)))
				.toList();
		}

		@Override
		public void create(String customer, LocalDate day) {
			this.pause.hold();
			this.invoices.add(new Invoice(customer, day));
		}

	}

}
